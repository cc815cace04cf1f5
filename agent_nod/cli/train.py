"""`agent-nod train` and `agent-nod evaluate`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from agent_nod.cli.options import KeyWords, SpacyModel
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

CorpusPath = Annotated[
    Path, Argument(metavar="CORPUS", help="AMI's annotations (folder or zip), or your own tables.")
]
Series = Annotated[
    list[str] | None,
    Option(help="Use only these series (ES2008,IS1000) or, of your own tables, speakers."),
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]


def train(
    corpus: CorpusPath,
    out: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    series: Series = None,
    seed: Seed = 0,
    spacy_model: SpacyModel = None,
    key_words: KeyWords = None,
) -> None:
    """Learn when to nod from annotated talk."""
    from agent_nod.text.analysis import TextModels
    from agent_nod.training.fitting import fit_model
    from agent_nod.training.sources import prepare, read_corpus

    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; --out names a folder")
    examples = prepare(read_corpus(corpus, _split(series)), TextModels.load(spacy_model, key_words))
    model = fit_model(examples, seed)
    model.save(out)
    log.info("wrote %s, from %s", out, model.source)


def _split(series: list[str] | None) -> list[str]:
    return [name.strip() for names in series or () for name in names.split(",") if name.strip()]
