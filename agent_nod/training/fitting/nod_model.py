"""Trains a model folder's contents from annotated turns."""

import logging
from collections.abc import Sequence

import numpy as np

from agent_nod.scoring.hmm import HmmPair, centred_trigrams
from agent_nod.scoring.model import FORMAT, Durations, NodModel
from agent_nod.training.corpora.corpus import HeadGesture
from agent_nod.training.examples import Example
from agent_nod.training.fitting import hmms
from agent_nod.training.fitting.scorers import FITTERS, WordTable
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

# An agent's nod is meant to be seen, so it is drawn from the longer half of people's.
DURATION_PERCENTILES = 50, 75
FEWEST_DURATIONS = 10


def fit_model(examples: Sequence[Example], seed: int = 0) -> NodModel:
    labelled = [example for example in examples if example.turn.recording.has_forms]
    pair = _fit_hmms(labelled, seed)
    log.info("fitting the scorers")
    table = WordTable(examples, pair)
    scorers = {str(name): fit(table) for name, fit in FITTERS.items()}
    nods = sorted({nod for example in examples for nod in example.turn.nods})
    series = sorted({example.turn.recording.series for example in examples})
    source = (
        f"{table.known.sum():,} words and {len(nods):,} nods of {', '.join(series)}; seed {seed}"
    )
    durations = Durations(_durations(nods, "agree"), _durations(nods, "emphasis"))
    return NodModel(FORMAT, source, durations, scorers, pair)


def _fit_hmms(examples: Sequence[Example], seed: int) -> HmmPair:
    own = np.array([label for example in examples for label in example.nodded], bool)
    nodded = np.array([label for each in examples for label in hmms.majority(each.nodded)], bool)
    if min(nodded.sum(), (~nodded).sum()) < hmms.FOLDS:
        nodded = own  # a nod within one word never wins a trigram's majority
    if min(own.sum(), (~own).sum()) < hmms.FOLDS:
        raise InputError(
            f"too little to train on: {own.sum()} words with a nod and {(~own).sum()} without, "
            f"and it takes at least {hmms.FOLDS} of each"
        )
    if len({hit for example in examples for hit in example.hit}) < 2:
        raise InputError("nothing to learn: a nod is near the stress of every word, or of none")
    trigrams = np.array([t for example in examples for t in centred_trigrams(example.symbols)])
    return hmms.fit_pair(trigrams, nodded, hmms.choose_states(trigrams, nodded, seed), seed)


def _durations(nods: Sequence[HeadGesture], function: str) -> tuple[float, float]:
    """From the nods with that function, or from all if few were marked with it."""
    marked = [nod for nod in nods if nod.function == function]
    seconds = [nod.end - nod.start for nod in (marked if len(marked) >= FEWEST_DURATIONS else nods)]
    shortest, longest = (
        np.percentile(seconds, DURATION_PERCENTILES).clip(0.2, 1.5).round(3).tolist()
    )
    return shortest, longest
