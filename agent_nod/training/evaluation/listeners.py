"""Listener F1: does the agent nod when those who heard the turn did?"""

import random
from collections import defaultdict
from collections.abc import Sequence

from agent_nod.planning.planner import NodPlanner
from agent_nod.training.corpora.corpus import Recording, Turn, end_of
from agent_nod.training.evaluation.measures import Score, Tally

GRACE = 1.0  # seconds after a turn in which a nod still answers it


def listener_score(
    planner: NodPlanner, turns: Sequence[Turn], recordings: Sequence[Recording], lag: float
) -> tuple[Score, Score]:
    """Return our score, and that of as many nods at random times in the same turns.

    Each word reaches the listening stream `lag` seconds after it ends.
    """
    present = defaultdict(list)
    for recording in recordings:
        present[recording.meeting].append((recording, recording.nods()))
    tally, chance, draw = Tally(), Tally(), random.Random(0)
    for turn in turns:
        if not turn.long:
            continue
        listener, strokes = planner.listen(), []
        for word in turn.words:
            plan = listener.feed([word], now=end_of(word) + lag, final=word is turn.words[-1])
            strokes += [gesture.stroke for gesture in plan.gestures]
        start, end = turn.span.start, turn.span.end + GRACE
        for hearer, nods in present[turn.recording.meeting]:
            if hearer is not turn.recording and hearer.has_forms and hearer.sees(start, end):
                answers = [nod for nod in nods if start <= nod.start <= end]
                tally.add(hearer.speaker, strokes, answers, end - start)
                guesses = [draw.uniform(start, end) for _ in strokes]
                chance.add(hearer.speaker, guesses, answers, end - start)
    return tally.score(), chance.score()
