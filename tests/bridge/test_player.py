from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod_bridge import Gesture, Player, Word
from agent_nod_bridge.messages import (
    CancelEvent,
    PauseEvent,
    PlanMessage,
    PlayEvent,
    StateEvent,
    Welcome,
)

STILL = 0.0, 0.0, 0.0


def plan(*strokes, start=0, id="u", final=True, **fields):
    nods = [Gesture("nod", "agree", 0, at - 0.2, at, at + 0.2, 10, 1, 1) for at in strokes]
    words = [Word("word", start, max(strokes, default=0) + 0.5)]
    return PlanMessage(words, nods, v=1, agent="a", id=id, final=final, **{"idle": STILL} | fields)


def play(at=0.0, id="u"):
    return PlayEvent(v=1, agent="a", id=id, at=at, seq=1)


def pause(id="u"):
    return PauseEvent(v=1, agent="a", id=id, seq=1)


def cancel(id=None):
    return CancelEvent(v=1, agent="a", id=id, seq=1)


def pitches(script):
    """Feed each event at its time, and sample the pitch every 10 ms for 8 s."""
    player, samples = Player(ambient=0), []
    for tick in range(800):
        for time, event in script:
            if round(100 * time) == tick:
                player.feed(event, tick / 100)
        samples.append(player.pose(tick / 100).pitch)
    assert samples[-1] == 0
    return samples


@pytest.mark.parametrize(
    ("script", "strokes"),
    [
        ([(1, plan(0.5, 2))], [1.5, 3]),
        ([(1, plan(0.5, hold=True))], []),
        ([(1, plan(0.5, hold=True)), (3, play())], [3.5]),
        ([(1, play()), (2, plan(0.5, 2, hold=True))], [3]),
        ([(1, plan(0.5, 2, hold=True)), (2, play(at=0.6))], [3.4]),
        ([(1, plan(0.5, 3)), (2, play(at=0.8))], [1.5, 4.2]),
        ([(1, plan(0.5, final=False)), (1.8, plan(2, 3, start=1))], [1.5, 3, 4]),
        # A clock that runs out of words waits, unless the words' own times or `play` cover the gap.
        ([(1, plan(0.5, final=False)), (5, plan(2, 3, start=1.5))], [1.5, 5.5, 6.5]),
        (
            [(1, plan(0.5, final=False, hold=True)), (1, play()), (5, plan(2, start=1.5))],
            [1.5, 5.5],
        ),
        ([(1, plan(0.5, final=False)), (5, plan(5, start=4.5))], [1.5, 6]),
        ([(1, plan(0.5, final=False)), (4.9, play(3.9)), (5, plan(2, 5, start=1.5))], [1.5, 6]),
        ([(1, plan(130.5, start=130))], [1.8]),
        # Pausing, seeking back and replaying.
        ([(1, plan(0.5, 2)), (2, pause()), (5, play(at=1))], [1.5, 6]),
        ([(1, plan(0.5, 2)), (2, pause(None)), (5, play(at=1, id=None))], [1.5, 6]),
        ([(1, plan(0.5, final=False)), (1.9, pause()), (2, plan(2, start=1))], [1.5]),
        ([(1, plan(0.5, 2, hold=True)), (1, play(at=1)), (3, play())], [2, 3.5, 5]),
        ([(1, plan(0.5)), (4, play())], [1.5, 4.5]),
        # A stray `play` is not the next utterance's.
        (
            [(1, plan(2, id=None)), (2, cancel()), (2, play(1, None)), (3, plan(0.5, id=None))],
            [3.5],
        ),
        ([(1, plan(0.5, 2)), (2, cancel())], [1.5]),
        ([(1, plan(0.5, 2)), (2, cancel("other"))], [1.5, 3]),
        ([(1, plan(0.5, hold=True)), (2, cancel("u")), (3, play())], []),
        ([(1, plan(0.5, 2)), (2, cancel()), (2, plan(0.5))], [1.5, 2.5]),
        ([(1, plan(0.5, 2)), (2, plan(0.5, id="next"))], [1.5, 2.5]),
        ([(1, plan(0.5, final=False)), (2, plan(1, id="next")), (2.5, plan(4))], [1.5, 3]),
        (
            [(1, plan(0.5, 2)), (1.1, plan(0.5, id="next", hold=True)), (5, play(id="next"))],
            [1.5, 3, 5.5],
        ),
        ([(1, plan(0.5)), (4, play()), (4.1, plan(1, hold=True))], [1.5, 5]),
        ([(1, plan(10.5, now=10.0))], [1.5]),
        ([(1, plan(2)), (1.5, plan(10.5, now=10.0, id="partner"))], [3]),
        ([(1, plan(12, now=10.0, id="partner")), (2, plan(0.5))], [2.5]),
        ([(0, Welcome(v=1, run="a")), (1, plan(2)), (2, Welcome(v=1, run="a"))], [3]),
        ([(0, Welcome(v=1, run="a")), (1, plan(2)), (2, Welcome(v=1, run="b"))], []),
    ],
)
def test_when_the_head_nods(script, strokes):
    samples = pitches(script)
    assert [tick / 100 for tick, pitch in enumerate(samples) if pitch > 9.99] == strokes
    assert sum(abs(pitch) > 0.01 for pitch in samples) <= 40 * len(strokes)


@pytest.mark.parametrize("event", [cancel(), pause(), plan(0.3, id="next"), play(at=3)])
def test_an_interruption_at_the_peak_never_snaps(event):
    samples = pitches([(1, plan(0.5)), (1.5, event)])
    assert samples[150] == pytest.approx(10)
    assert max(abs(b - a) for a, b in pairwise(samples)) < 0.9


@given(st.lists(st.floats(-0.2, 0.2), min_size=12, max_size=12))
def test_correcting_drift_keeps_a_nods_size(errors):
    reports = [(1 + tick / 4, play(tick / 4 + error)) for tick, error in enumerate(errors, 1)]
    samples = pitches([(1, plan(1, 2.1)), *reports])
    assert 9.9 < max(samples) <= 10
    assert min(samples) == 0


@given(st.lists(st.floats(0, 2.5), min_size=8, max_size=8))
def test_no_seek_takes_the_head_further_than_its_plan(places):
    samples = pitches(
        [(1, plan(0.5, 1, 2)), *((1 + i / 5, play(at)) for i, at in enumerate(places))]
    )
    assert 0 <= min(samples) <= max(samples) <= 10


def state(name, size=(1.0, 1.0, 1.0)):
    return StateEvent(v=1, agent="a", id=None, state=name, idle=size, seq=1)


def poses(script, seconds, seed=1):
    """Sample a player that idles, 20 times a second."""
    player, events = Player(seed=seed), {round(20 * time): event for time, event in script}
    samples = []
    for tick in range(20 * seconds):
        if tick in events:
            player.feed(events[tick], tick / 20)
        samples.append(player.pose(tick / 20))
    return np.array(samples)


def speeds(samples):
    return 20 * np.linalg.norm(np.diff(samples, axis=0), axis=1)


def test_each_state_has_its_own_quiet_motion():
    idle = poses([], 60)
    listening, thinking = (poses([(0, state(name))], 60) for name in ("listening", "thinking"))
    assert 1 < speeds(idle).mean() < speeds(thinking).mean() < speeds(listening).mean() < 6
    assert thinking[:, 0].mean() < idle[:, 0].mean() - 2  # looking up
    assert not poses([(0, state("thinking", STILL))], 3)[20:].any()


def test_two_heads_do_not_idle_alike():
    one, other = (np.diff(poses([], 60, seed), axis=0).ravel() for seed in (1, 2))
    assert abs(np.corrcoef(one, other)[0, 1]) < 0.2
    assert Player().pose(0) != Player().pose(0)


@given(st.lists(st.sampled_from(["idle", "listening", "thinking"]), min_size=8, max_size=8))
def test_a_change_of_state_is_gentle(names):
    assert speeds(poses([(0.6 * i, state(name)) for i, name in enumerate(names)], 6)).max() < 30


@pytest.mark.parametrize("fields", [{}, {"now": 0.0}, {"final": False}])
def test_after_speaking_listening_or_a_stall_the_head_idles(fields):
    script = [(0, state("thinking")), (1, plan(0.5, idle=(1.0, 1.0, 1.0), **fields))]
    assert (poses(script, 6)[80:] == poses([], 6)[80:]).all()


def test_a_state_given_during_speech_follows_it():
    spoken = [(0, plan(0.5, 2, idle=(1.0, 1.0, 1.0))), (1, state("thinking")), (1.5, play(1.5))]
    samples = poses(spoken, 6)
    assert samples[40].tolist() == [10, 0, 0]
    assert (samples[100:] == poses([(0, state("thinking"))], 6)[100:]).all()
