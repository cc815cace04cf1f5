"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from agent_nod_bridge.protocol.utterance import ScorerName

if TYPE_CHECKING:
    from agent_nod import NodPlanner

Model = Annotated[
    Path | None, Option("--model", metavar="DIR", help="A folder from `agent-nod train`.")
]
Scorer = Annotated[ScorerName | None, Option("--scorer", help="hmm is Lee & Marsella's method.")]
Styles = Annotated[
    list[str] | None,
    Option(
        "--style",
        metavar="FILE",
        help="A style file or preset. Repeatable; the first is the default.",
    ),
]
SpacyModel = Annotated[
    str | None, Option("--spacy-model", metavar="NAME", help="Tag with this spaCy pipeline.")
]
KeyWords = Annotated[
    Path | None, Option("--key-words", metavar="FILE", help="More key lexical entities.")
]
CorpusPath = Annotated[
    Path, Argument(metavar="CORPUS", help="AMI's annotations, or your .eaf, .TextGrid or tables.")
]
WordTiers = Annotated[
    list[str] | None, Option("--words", metavar="TIER", help="A tier of words. Repeatable.")
]
HeadTiers = Annotated[
    list[str] | None, Option("--head", metavar="TIER", help="A tier of head gestures. Repeatable.")
]
NodLabels = Annotated[
    list[str] | None,
    Option("--label", metavar="TEXT", help="A label that means a nod. Repeatable."),
]
Series = Annotated[
    list[str] | None,
    Option(help="Use only these series (ES2008,IS1000) or, of your own files, speakers."),
]
Force = Annotated[
    bool, Option("--force", help="Replace files that are yours, or were made from other input.")
]
Seed = Annotated[int, Option(min=0, max=2**32 - 1)]


def split_series(series: list[str] | None) -> list[str]:
    return [name.strip() for names in series or () for name in names.split(",") if name.strip()]


def make_planner(
    model: Path | None,
    scorer: str | None,
    styles: list[str] | None,
    spacy_model: str | None,
    key_words: Path | None,
) -> "NodPlanner":
    # Our arrays are small, so NumPy's threads would only spin. This must come before its import.
    for name in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")
    from agent_nod import NodPlanner

    return NodPlanner(
        model,
        scorer=scorer or "default",
        styles=styles or (),
        spacy_model=spacy_model,
        key_words=key_words,
    )
