"""Fits the two scorers: logistic regressions over the HMMs' ratio and the other features."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import accumulate, pairwise, repeat

import numpy as np
from scipy import sparse
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_curve

from agent_nod.arrays import FloatArray
from agent_nod.planning.style import DEFAULT_NODS
from agent_nod.scoring.features import CATEGORICAL, NUMERIC, word_features
from agent_nod.scoring.hmm import HmmPair, centred_trigrams
from agent_nod.scoring.scorer import Calibration, Linear, Weights
from agent_nod.training.examples import Example
from agent_nod.training.fitting.hmms import Labels
from agent_nod_bridge.protocol.utterance import ScorerName

# Meetings cannot teach this: their nods are timed too loosely to tell a word from its neighbour.
UNSTRESSED_WEIGHT = -0.5
PENALTY = 10.0
# A column's scale sets how freely its weight may grow under the one penalty.
NAME_SCALE, SPEAKER_SCALE = 0.5, 3.0
RAREST_NAME = 20  # occurrences
FEWEST_OF_A_CLASS = 20
SHORTEST_SENTENCE = 5  # words


class WordTable:
    """One row for each word of `examples`."""

    def __init__(self, examples: Sequence[Example], hmms: HmmPair) -> None:
        self.numbers: dict[str, list[float]] = defaultdict(list)
        self.names: dict[str, list[str]] = defaultdict(list)
        for example in examples:
            ratios = hmms.log_ratios(centred_trigrams(example.symbols))
            numbers, names = word_features(example.analysis, ratios)
            for feature, values in numbers.items():
                self.numbers[feature] += values
            for feature, words in names.items():
                self.names[feature] += words
        rows = [(example, word) for example in examples for word in range(len(example.hit))]
        self.hit = np.array([e.hit[word] for e, word in rows])
        self.stressed = np.array([e.stressed[word] for e, word in rows])
        self.agreeing = np.array([word in e.analysis.stance.agreeing for e, word in rows])
        self.negative = np.array([word in e.analysis.stance.negative for e, word in rows])
        self.known = np.array([e.turn.recording.has_forms for e, _ in rows])  # whether `hit` is
        self.recordings = [e.turn.recording.name for e, _ in rows]
        spans = pairwise(accumulate((len(example.hit) for example in examples), initial=0))
        self.fluent_sentences = [
            slice(*span) for span, e in zip(spans, examples, strict=True) if _is_fluent(e)
        ]

    def logits(self, linear: Linear) -> FloatArray:
        return np.array(linear.logits(self.numbers, self.names))


def _is_fluent(example: Example) -> bool:
    """Whether it is like an agent's sentence: not a fragment, and with no "um"."""
    tags = example.analysis.tags
    return len(tags) >= SHORTEST_SENTENCE and all(tag.pos != "INTJ" for tag in tags)


def fit_hmm_scorer(table: WordTable) -> Weights:
    """The paper's ratio alone, scaled to be a probability."""
    linear = _fit(table, table.known, table.hit, ["hmm"], speakers=False)
    linear.numbers["hmm"] = max(linear.numbers["hmm"], 0.01)  # it must not rank words backward
    # No quantiles: by the ratio, nearly all written prose would rank last.
    calibration = Calibration(DEFAULT_NODS.per_minute, _threshold(table, table.logits(linear)), [])
    return Weights(linear, None, calibration)


def fit_default_scorer(table: WordTable, without: Collection[str] = ()) -> Weights:
    """`without` names features, or "signals", "speakers" or "agreement", to leave out."""
    features = [feature for feature in (*NUMERIC, *CATEGORICAL) if feature not in without]
    learnt = [feature for feature in features if feature != "unstressed"]
    speakers = "speakers" not in without
    agreeing = table.agreeing & table.known
    agreed, others = table.hit[agreeing], table.known & ~table.agreeing
    apart = "agreement" not in without and min(agreed.sum(), (~agreed).sum()) >= FEWEST_OF_A_CLASS
    apart = apart and 0 < table.hit[others].sum() < others.sum()
    rest = ~table.agreeing if apart else np.ones_like(table.agreeing)
    rest, labels = (
        (rest & table.known, table.hit) if "signals" in without else (rest, table.stressed)
    )
    emphasis = _fit(table, rest, labels, learnt, speakers=speakers)
    if "unstressed" in features:
        emphasis.numbers["unstressed"] = UNSTRESSED_WEIGHT
        _match_rate(table, rest, emphasis)
    agreement = _fit(table, agreeing, table.hit, learnt, speakers=speakers) if apart else None
    logits = table.logits(emphasis)
    if agreement:
        logits = np.where(table.agreeing, table.logits(agreement), logits)
    calibration = Calibration(
        DEFAULT_NODS.per_minute, _threshold(table, logits), _quantiles(table, logits)
    )
    return Weights(emphasis, agreement, calibration)


FITTERS: dict[ScorerName, Callable[[WordTable], Weights]] = {
    "default": fit_default_scorer,
    "hmm": fit_hmm_scorer,
}


def _fit(
    table: WordTable, rows: Labels, labels: Labels, features: Sequence[str], *, speakers: bool
) -> Linear:
    numbers = [feature for feature in features if feature in NUMERIC]
    values = np.array([table.numbers[feature] for feature in numbers]).T[rows]
    spread = values.std(axis=0) + 1e-3
    names = {f: _one_hot(table.names[f], rows, RAREST_NAME) for f in features if f in CATEGORICAL}
    blocks = [(values - values.mean(axis=0)) / spread, *(NAME_SCALE * m for _, m in names.values())]
    if speakers:  # people differ far more than words do; their offsets are fitted, then dropped
        blocks.append(SPEAKER_SCALE * _one_hot(table.recordings, rows, 1)[1])
    inputs = sparse.hstack([sparse.csr_matrix(block) for block in blocks], format="csr")
    weights: Iterator[float] = repeat(0.0)  # where all words have one label, none tells anything
    if labels[rows].any() and not labels[rows].all():
        fitted = LogisticRegression(C=1 / PENALTY, max_iter=1000).fit(inputs, labels[rows])
        weights = iter(fitted.coef_[0].tolist())
    linear = Linear(
        0.0,
        {f: round(next(weights) / float(s), 4) for f, s in zip(numbers, spread, strict=True)},
        {
            f: {v: round(NAME_SCALE * next(weights), 3) for v in seen}
            for f, (seen, _) in names.items()
        },
    )
    _match_rate(table, rows, linear)
    return linear


def _one_hot(
    values: Sequence[str], rows: Labels, rarest: int
) -> tuple[list[str], sparse.csr_matrix]:
    seen, columns, counts = np.unique(
        np.array(values)[rows], return_inverse=True, return_counts=True
    )
    matrix = sparse.csr_matrix((np.ones(len(columns)), (np.arange(len(columns)), columns)))
    return seen[counts >= rarest].tolist(), matrix[:, counts >= rarest]


def _match_rate(table: WordTable, rows: Labels, linear: Linear) -> None:
    """Set the bias so that the mean probability is the share of strokes that meet a nod."""
    rows = rows & table.known
    logits = table.logits(linear)[rows]
    share = (table.hit[rows].sum() + 0.5) / (rows.sum() + 1)
    shift = brentq(lambda bias: expit(logits + bias).mean() - share, -50, 50)
    linear.bias = round(linear.bias + shift, 4)


def _threshold(table: WordTable, logits: FloatArray) -> float:
    precision, recall, _ = precision_recall_curve(table.hit[table.known], logits[table.known])
    best_f1 = np.max(2 * precision * recall / np.maximum(precision + recall, 1e-9))
    return round(float(logit(best_f1 / 2)), 4)  # a nod raises F1 if its chance is above half of F1


def _quantiles(table: WordTable, logits: FloatArray) -> list[float]:
    open_to_beats = np.where(table.agreeing | table.negative, -np.inf, logits)
    sentences = [open_to_beats[words].max() for words in table.fluent_sentences]
    peaks = [peak for peak in sentences if np.isfinite(peak)] or logits
    quantiles: list[float] = np.quantile(peaks, np.linspace(0.02, 0.98, 49)).round(4).tolist()
    return quantiles
