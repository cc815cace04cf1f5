"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

if TYPE_CHECKING:
    from agent_nod import NodPlanner


class ScorerName(StrEnum):
    DEFAULT = "default"
    HMM = "hmm"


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


def make_planner(
    model: Path | None,
    scorer: str | None,
    styles: list[str] | None,
    spacy_model: str | None,
    key_words: Path | None,
) -> "NodPlanner":
    from agent_nod import NodPlanner

    return NodPlanner(
        model,
        scorer=str(scorer or "default"),
        styles=styles or (),
        spacy_model=spacy_model,
        key_words=key_words,
    )
