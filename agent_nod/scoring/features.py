"""What the default scorer knows of each word. Training and serving both call `word_features`."""

import math
from collections.abc import Mapping, Sequence

from agent_nod.text.analysis import Analysis
from agent_nod.text.phrases import CUT_ANYWHERE

PROMINENT = 2.3  # the logit from which a word is safely one that a speaker would stress
SETTLED = 2.0  # seconds into a phrase, after which time matters no more

NUMBERS = "hmm", "prominence", "unstressed", "position", "length", "elapsed"
NAMES = "word", "previous", "next", "mark"

_POSITIONS = [math.log1p(index) for index in range(CUT_ANYWHERE + 1)]

# Each maps a feature's name to its value for each word.
Numbers = Mapping[str, Sequence[float]]
Names = Mapping[str, Sequence[str]]


def word_features(analysis: Analysis, hmm: Sequence[float]) -> tuple[Numbers, Names]:
    """`hmm` is each word's log-likelihood ratio."""
    phrase, count = analysis.phrase, len(analysis.tags)
    lexemes, prominence = phrase.lexemes, analysis.prominence
    first = phrase.starts[0]
    norms = [lexeme.norm for lexeme in lexemes]
    numbers: Numbers = {
        "hmm": hmm,
        "prominence": prominence,
        "unstressed": [PROMINENT - logit if logit < PROMINENT else 0.0 for logit in prominence],
        "position": _POSITIONS[:count],
        "length": [_POSITIONS[count]] * count,
        "elapsed": [
            start - first if start < first + SETTLED else SETTLED for start in phrase.starts
        ],
    }
    names: Names = {
        "word": norms,
        "previous": ["^" if phrase.opens_sentence else "~", *norms[:-1]],
        "next": [*norms[1:], "$"],
        "mark": [lexeme.mark for lexeme in lexemes],
    }
    return numbers, names
