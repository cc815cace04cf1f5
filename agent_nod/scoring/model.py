"""The model folder: all that was learnt from a corpus of nods, as one JSON file."""

from pathlib import Path
from typing import Annotated, Any, Self

import msgspec
import numpy as np
from msgspec import Meta, Struct

from agent_nod.files import write_text
from agent_nod.scoring.features import CATEGORICAL, NUMERIC
from agent_nod.scoring.hmm import HmmPair
from agent_nod.scoring.scorer import Scorer, Weights
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.utterance import SCORERS

FORMAT = 1
FILE = "model.json"

Duration = Annotated[float, Meta(ge=0.05, le=5)]


class Durations(Struct):
    """Seconds that a nod lasts, from the faintest to the firmest."""

    agree: tuple[Duration, Duration]
    emphasis: tuple[Duration, Duration]


class _Versioned(Struct):
    format: int


class NodModel(_Versioned):
    source: str  # for people: what it was trained on
    durations: Durations
    scorers: dict[str, Weights]
    hmms: HmmPair

    def __post_init__(self) -> None:
        if not set(SCORERS) <= self.scorers.keys():
            raise ValueError("a scorer is missing")
        for scorer in self.scorers.values():
            for linear in filter(None, (scorer.emphasis, scorer.agreement)):
                unknown = (linear.numbers.keys() - NUMERIC) | (linear.names.keys() - CATEGORICAL)
                if unknown or not linear.numbers:
                    raise ValueError("a scorer's features are not this version's")

    def scorer(self, name: str) -> Scorer:
        if name not in self.scorers:
            raise InputError(f"unknown scorer {name!r}; the scorers are: {', '.join(self.scorers)}")
        return Scorer(self.hmms, self.scorers[name])

    def save(self, folder: Path) -> None:
        stored = msgspec.json.encode(self, enc_hook=lambda array: array.tolist())
        write_text(folder / FILE, stored.decode() + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / FILE
        if not path.is_file():
            raise InputError(f"{folder} is not a model folder: it has no {FILE}")
        stored = path.read_bytes()
        try:
            found = msgspec.json.decode(stored, type=_Versioned).format
            if found == FORMAT:
                return msgspec.json.decode(stored, type=cls, dec_hook=_to_array)
        except (ValueError, TypeError) as error:
            raise InputError(f"{path} is damaged: {error}") from None
        raise InputError(f"{path} has format {found}; this version of agent-nod reads {FORMAT}")


def _to_array(_: type, values: Any) -> Any:
    return np.array(values, dtype=float, ndmin=1)
