"""`agent-nod train`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from agent_nod.cli.options import (
    CorpusPath,
    Force,
    HeadTiers,
    KeyWords,
    NodLabels,
    Seed,
    Series,
    SpacyModel,
    WordTiers,
    split_series,
)
from agent_nod.outputs import Outputs
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)


def train(
    corpus: CorpusPath,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    series: Series = None,
    seed: Seed = 0,
    spacy_model: SpacyModel = None,
    key_words: KeyWords = None,
    force: Force = False,
    words: WordTiers = None,
    head: HeadTiers = None,
    label: NodLabels = None,
) -> None:
    """Learn when to nod from annotated talk."""
    from agent_nod.scoring.model import FILE
    from agent_nod.text.analysis import TextModels
    from agent_nod.training.corpora.roles import TierNames
    from agent_nod.training.corpora.sources import corpus_files, prepare, read_corpus
    from agent_nod.training.fitting.nod_model import fit_model

    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; --out names a folder")
    chosen, tiers = split_series(series), TierNames(words or (), head or (), label or ())
    outputs = Outputs(
        corpus_files(corpus),
        named=[corpus],
        selection=",".join([*sorted(chosen), *tiers.words, *tiers.head]),
        also_read=[key_words],
        force=force,
    )
    outputs.claim(out / FILE)
    examples = prepare(read_corpus(corpus, chosen, tiers), TextModels.load(spacy_model, key_words))
    model = fit_model(examples, seed)
    with outputs.writing(out / FILE):
        model.save(out)
    log.info("wrote %s, from %s", out, model.source)
