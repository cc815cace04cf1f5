"""Opens whichever kind of corpus a user names."""

import logging
from collections.abc import Sequence
from pathlib import Path

from agent_nod.files import files_in
from agent_nod.text.analysis import TextModels
from agent_nod.training.corpora.ami import read_ami
from agent_nod.training.corpora.annotations import SUFFIXES, read_annotations
from agent_nod.training.corpora.corpus import Corpus
from agent_nod.training.corpora.roles import TierNames
from agent_nod.training.examples import Example, examples_of
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)


def read_corpus(path: Path, series: Sequence[str] = (), tiers: TierNames | None = None) -> Corpus:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    log.info("reading %s", path)
    if not _is_ami(path):
        return read_annotations(path, series, tiers)
    if tiers and any(tiers):
        raise InputError(f"{path} is read as AMI, which has no tiers to name")
    return read_ami(path, series)


def corpus_files(path: Path) -> list[Path]:
    """List the files that `read_corpus` reads."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    if not path.is_dir():
        return [path]
    return list(path.rglob("*.xml")) if _is_ami(path) else files_in(path, SUFFIXES)


def _is_ami(path: Path) -> bool:
    return any(path.rglob("*.words.xml")) if path.is_dir() else path.suffix.lower() not in SUFFIXES


def prepare(corpus: Corpus, text: TextModels) -> list[Example]:
    """Tag the corpus's observed turns, and log what was left out and why."""
    turns = corpus.turns()
    for line in corpus.report():
        log.info("%s", line)
    log.info("tagging %s turns", f"{len(turns):,}")
    return [example for turn in turns for example in examples_of(turn, text)]
