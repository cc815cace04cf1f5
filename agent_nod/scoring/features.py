"""What the default scorer knows of each word. Training and serving both call `word_features`."""

import math
from collections.abc import Mapping, Sequence

from agent_nod.text.analysis import Analysis
from agent_nod.text.phrases import CUT_ANYWHERE

PROMINENT = 2.3  # the logit from which a word is safely one that a speaker would stress
SETTLED = 2.0  # seconds into a phrase, after which time matters no more

NUMERIC = "hmm", "prominence", "unstressed", "position", "elapsed"
CATEGORICAL = "word", "mark"

_POSITIONS = [math.log1p(index) for index in range(CUT_ANYWHERE)]

# Each maps a feature's name to its value for each word.
Numeric = Mapping[str, Sequence[float]]
Categorical = Mapping[str, Sequence[str]]


def word_features(analysis: Analysis, hmm: Sequence[float]) -> tuple[Numeric, Categorical]:
    """`hmm` is each word's log-likelihood ratio."""
    phrase, count = analysis.phrase, len(analysis.tags)
    lexemes, prominence = phrase.lexemes, analysis.prominence
    first = phrase.starts[0]
    numbers: Numeric = {
        "hmm": hmm,
        "prominence": prominence,
        "unstressed": [PROMINENT - logit if logit < PROMINENT else 0.0 for logit in prominence],
        "position": _POSITIONS[:count],
        "elapsed": [
            start - first if start < first + SETTLED else SETTLED for start in phrase.starts
        ],
    }
    names: Categorical = {
        "word": [lexeme.norm for lexeme in lexemes],
        "mark": [lexeme.mark for lexeme in lexemes],
    }
    return numbers, names
