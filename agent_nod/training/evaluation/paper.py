"""Lee & Marsella's Tables 3, 5 and 6, by their protocol on their meetings, beside their figures."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.model_selection import train_test_split

from agent_nod.arrays import IntArray
from agent_nod.scoring.hmm import ACT_CODES, POS_CODES, SYMBOL_SHAPE, symbols
from agent_nod.text.analysis import TextModels
from agent_nod.text.reader import read_phrases
from agent_nod.training.corpora.corpus import Corpus, Recording, end_of
from agent_nod.training.examples import overlaps
from agent_nod.training.fitting import hmms
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

# Their Table 1.
SPEAKERS = {
    **dict.fromkeys(["ES2003a", "ES2009d"], "AB"),
    **dict.fromkeys(["ES2008c", "IS1001c"], "ABC"),
    **dict.fromkeys(
        """ES2003b ES2008a ES2008b ES2008d ES2009a ES2009b ES2009c IS1000a IS1000b IS1001a IS1001b
        IS1001d IS1002b""".split(),
        "ABCD",
    ),
}
# Each feature's axis and value in a symbol, and their count of the 2,590 nodded words that had it.
FEATURES = {
    "interjection": (0, POS_CODES["INTJ"], 427),
    "proper noun": (0, POS_CODES["PROPN"], 300),
    "conjunction": (0, POS_CODES["CCONJ"], 239),
    "adverb": (0, POS_CODES["ADV"], 238),
    "inform": (1, ACT_CODES["inform"], 910),
    "backchannel": (1, ACT_CODES["backchannel"], 387),
    "suggest": (1, ACT_CODES["suggest"], 265),
    "sentence start": (2, 1, 2268),
    "noun phrase start": (3, 1, 493),
    "verb phrase start": (4, 1, 391),
    "key lexical entity": (5, 1, 594),
}
NODDED_WORDS = 2590
TABLE_5 = {"accuracy": 0.8528, "precision": 0.8249, "recall": 0.8957, "F": 0.8588}
TABLE_6 = {  # precision, recall, F
    "proper noun": (0.0, 0.0, 0.0),
    "adverb": (0.0009, 0.0061, 0.0034),
    "verb phrase start": (0.0613, 0.0123, 0.0382),
    "noun phrase start": (0.066, 0.0061, 0.0375),
    "suggest": (0.0695, -0.0123, 0.0301),
    "interjection": (0.0757, -0.0061, 0.0363),
}
READING = """\
Words carry their annotated dialog act, and trigrams do not cross acts. A random 20% of trigrams is
the test set, so it shares its speakers with training. The paper describes NOT_NOD both as every
other trigram and as those with another head movement, so both are given; Table 6 uses the first.
Its figures imply a balanced test set, so both classes are weighted equally."""

Rows = list[list[str]]


class _Act(NamedTuple):
    symbols: list[int]
    nodded: list[bool]
    moved: list[bool]  # in some other way


def reproduce(corpus: Corpus, text: TextModels, seed: int) -> dict[str, Rows]:
    listed = [r for r in corpus.recordings if r.name[-1] in SPEAKERS.get(r.meeting, "")]
    usable = [recording for recording in listed if recording.shows_nods]
    acts = [act for recording in usable for act in _observed_acts(recording, text)]
    if not acts:
        raise InputError("--paper needs AMI, with the meetings of the paper's Table 1")
    log.info("%d of the paper's speakers have usable head annotations", len(usable))
    long = [act for act in acts if len(act.symbols) >= 3]
    trigrams, nodded, moved = (
        np.concatenate([sliding_window_view(values, 3) for values in column])
        for column in zip(*long, strict=True)
    )
    nodded, moved = nodded.sum(axis=1) >= 2, moved.sum(axis=1) >= 2
    states, ours = _experiment(trigrams, nodded, seed)
    _, narrow = _experiment(trigrams[nodded | moved], nodded[nodded | moved], seed)

    table_5 = [["", "paper", "NOT_NOD = all else", "NOT_NOD = other movements"]]
    table_5 += [[m, *(f"{t[m]:.3f}" for t in (TABLE_5, ours, narrow))] for m in TABLE_5]
    table_6 = [["without", "precision", "recall", "F", "paper: precision", "recall", "F"]]
    for name, theirs in TABLE_6.items():
        _, ablated = _experiment(_without(trigrams, name), nodded, seed, states)
        changes = [ablated[measure] - ours[measure] for measure in ("precision", "recall", "F")]
        table_6.append([name, *(f"{change:+.3f}" for change in (*changes, *theirs))])
    return {"Table 3": _table_3(acts), "Table 5": table_5, "Table 6": table_6}


def _observed_acts(recording: Recording, text: TextModels) -> Iterator[_Act]:
    nods = recording.nods()
    others = [gesture for gesture in recording.gestures if gesture.form not in ("", "nod")]
    for act, first, stop in recording.segments:
        words = recording.words[first:stop]
        if recording.sees(words[0].start, end_of(words[-1])):
            phrases = read_phrases(text.lexicon, words)
            codes = [code for phrase in phrases for code in symbols(text.analyse(phrase, act))]
            yield _Act(
                codes, *([overlaps(w.start, end_of(w), g) for w in words] for g in (nods, others))
            )


def _table_3(acts: Sequence[_Act]) -> Rows:
    codes = [code for act in acts for code, nod in zip(act.symbols, act.nodded, strict=True) if nod]
    counts = [Counter(axis.tolist()) for axis in np.unravel_index(codes, SYMBOL_SHAPE)]
    return [
        ["words with a nod", "ours", "paper"],
        ["all", str(len(codes)), str(NODDED_WORDS)],
        *(
            [name, str(counts[axis][value]), str(theirs)]
            for name, (axis, value, theirs) in FEATURES.items()
        ),
    ]


def _experiment(
    trigrams: IntArray, nodded: hmms.Labels, seed: int, states: int | None = None
) -> tuple[int, dict[str, float]]:
    train, test = train_test_split(
        np.arange(len(nodded)), test_size=0.2, stratify=nodded, random_state=seed
    )
    states = states or hmms.choose_states(trigrams[train], nodded[train], seed)
    pair = hmms.fit_pair(trigrams[train], nodded[train], states, seed)
    return states, hmms.balanced_measures(nodded[test], hmms.predict(pair, trigrams[test]))


def _without(trigrams: IntArray, feature: str) -> IntArray:
    """Fold a feature's value into "Remainder"."""
    axis, value, _ = FEATURES[feature]
    parts = np.array(np.unravel_index(trigrams, SYMBOL_SHAPE))
    parts[axis][parts[axis] == value] = 0
    return np.asarray(np.ravel_multi_index(tuple(parts), SYMBOL_SHAPE))
