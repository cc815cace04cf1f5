"""Viterbi's search through a few words, a frame at a time."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.audio.states import ARCS, GAP_STATES, NEVER, WordModel, opening_model

ENDING_MID_WORD = 4.0  # costs of audio that stops early, as when it is interrupted
ENDING_MID_TEXT = 8.0

_STEPS = np.arange(ARCS)[:, None]


class Search:
    """Word `i` lies between the gaps that begin at the states `gaps[i]` and `gaps[i + 1]`."""

    def __init__(self, words: Sequence[WordModel]) -> None:
        self.gaps = list(accumulate((len(word.emissions) for word in words), initial=0))
        columns, costs = zip(opening_model(words[0]), *words, strict=True)
        self._columns = np.frombuffer(b"".join(columns), np.uint8).astype(np.intp)
        self._costs = np.concatenate(costs).T.copy()  # (ARCS, states)
        self._sources = np.arange(len(self._columns)) - _STEPS
        pauses = np.array(self.gaps)
        self._sources[3:, pauses[1:]] = pauses[:-1] + _STEPS[:2]  # a word is skipped
        self._sources[3:, pauses[1:] + 1] = _STEPS[:2]  # a jump
        self._costs[self._sources < 0] = NEVER
        start = np.full(len(self._columns), -NEVER, np.float32)
        start[0] = 0
        self._scores = [start]  # of the best path to each state, after each frame

    def __len__(self) -> int:
        """The number of frames so far."""
        return len(self._scores) - 1

    def advance(self, emissions: FloatArray) -> None:
        """Take (frames, EMISSIONS) scores."""
        scores, sources, costs = self._scores[-1], self._sources, self._costs
        keep, best_of = self._scores.append, np.maximum.reduce
        for heard in emissions.take(self._columns, 1):
            arcs = scores.take(sources, mode="wrap")
            arcs -= costs
            scores = best_of(arcs)
            scores += heard
            keep(scores)

    def gap_states(self) -> list[int]:
        return [gap + offset for gap in self.gaps for offset in range(GAP_STATES)]

    def first_state(self, word: int) -> int:
        return self.gaps[word] + GAP_STATES

    def best_state(self) -> int:
        return int(self._scores[-1].argmax())

    def final_state(self) -> int:
        """The best state to be in if the audio ends here."""
        scores = self._scores[-1] - ENDING_MID_WORD
        scores[self.gap_states()] += ENDING_MID_WORD
        scores[-GAP_STATES:] += ENDING_MID_TEXT
        return int(scores.argmax())

    def words_before(self, state: int) -> int:
        """How many words a path in `state` has left behind."""
        return bisect_left(self.gaps, state + 1) - 1

    def lead(self, state: int, goal: int) -> float:
        """By how much `state` beats every path that has not come as far as the state `goal`."""
        scores = self._scores[-1]
        return scores.item(state) - scores.item(scores[:goal].argmax())

    def path(self, state: int, word: int) -> list[int]:
        """The state at each frame on the way to `state`, or 0 before the path comes to `word`."""
        path, first = [0] * len(self), self.first_state(word)
        sources, costs, loaded = [0], [0.0], -1
        for frame in reversed(range(len(path))):
            if state < first:
                break
            path[frame] = state
            if state != loaded:
                loaded = state
                sources, costs = self._sources[:, state].tolist(), self._costs[:, state].tolist()
            score, best = self._scores[frame].item, -np.inf
            for source, cost in zip(sources, costs, strict=True):
                if cost < NEVER and (total := score(source) - cost) > best:
                    best, state = total, source
        return path
