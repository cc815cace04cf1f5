"""How well `motion nods` finds nods in simulated conversations, beside a plain energy rule.

The tracks imitate a face detector's output on people who stand and talk: 25 Hz, whole pixels and
gaps. Nods are uneven and ride on other motion. Other movements are three times as many, and more
still are ones that nobody would label: slow bobs while speaking, and laughter. A simulation shows
robustness to what it contains. It does not stand in for labelled people.

    python benchmarks/motion_nods.py [FIRST_SEED]
"""

import sys
import time
from collections import Counter
from functools import partial

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import butter, sosfiltfilt

from agent_nod.arrays import runs
from agent_nod.motion.nods import find_nods
from agent_nod.motion.tracks.track import Track

FPS, SECONDS, PEOPLE = 25, 300, 24
REPORTED_SEED = 1000  # the detector's constants were chosen on seeds below 100
OTHER_MOVES = {"turn": 4, "tilt": 4, "jerk": 1.5, "lean": 5, "shake": 2.5, "waggle": 2}  # a minute
UNLABELLED = {"bob": 42, "laugh": 5.5}  # a minute of speaking; a listener makes 40% as many


def ease(progress):
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0, 1))


def through(turns, seconds, t, rng):
    """Pass smoothly through the values `turns`, on legs of uneven length."""
    legs = rng.uniform(0.7, 1.3, len(turns) - 1)
    legs *= seconds / legs.sum()
    return np.diff(turns) @ ease((t - (np.cumsum(legs) - legs)[:, None]) / legs[:, None])


def movement(kind, t, rng):
    """Return (seconds, x, y) of one movement of size 1 that starts at t = 0."""
    seconds = float(np.clip(rng.lognormal(np.log(0.88), 0.5), 0.3, 3))
    cycles = max(1, round(seconds * rng.lognormal(np.log(3), 0.2)))
    drift_x, drift_y = rng.normal(size=(2, 1)) * ease(t / seconds)
    if kind == "nod":
        lift = [-rng.uniform(0.1, 0.8)] if rng.random() < 0.4 else []
        dips = [(0.85**c * rng.uniform(0.6, 1), rng.normal(0, 0.5)) for c in range(cycles)]
        y = 0.67 * through([0, *lift, *np.ravel(dips)], seconds, t, rng) + 0.2 * drift_y
        return seconds, rng.normal(0, 0.3) * y + 0.3 * drift_x, y
    if kind == "bob":
        y = 1.5 * through([0, 1, rng.normal(0, 0.3)], rng.lognormal(np.log(0.88), 0.35), t, rng)
        return seconds, rng.normal(0, 0.5) * y + 0.2 * drift_x, y
    if kind == "laugh":
        legs = np.arange(max(2, round(seconds * rng.uniform(6, 11))))
        y = through([0, *(rng.uniform(0.2, 0.6, len(legs)) * (-1) ** legs), 0], seconds, t, rng)
        return seconds, rng.normal(0, 0.5) * y + drift_x, y + drift_y
    if kind in ("shake", "waggle"):
        x = through([0, *((-0.8) ** c for c in range(2 * cycles)), 0], seconds, t, rng)
        return seconds, x, rng.normal(0, 0.2 if kind == "shake" else 0.5) * x
    if kind == "jerk":
        y = -through([0, 1, rng.uniform(0, 0.8)], 0.7 * seconds, t, rng)
        return 0.7 * seconds, rng.normal(0, 0.3) * y, y
    stays = [0, 1] if rng.random() < 0.6 else [0, 1, 1, rng.uniform(0, 0.5)]
    path = rng.choice([-1, 1]) * through(stays, seconds, t, rng)
    arc = through([0, rng.normal(0, 0.7), 0], seconds, t, rng)
    across, down = {"turn": (3, 0.5), "tilt": (2, 0.7), "lean": (0.7, 1.5)}[kind]
    return seconds, across * path, down * rng.uniform(0.3, 1.3) * path + arc


def conversation(seed):
    """Return times, (n, 2) pixels, and each labelled movement's (kind, start, end)."""
    rng = np.random.default_rng(seed)
    t = np.arange(FPS * SECONDS) / FPS
    rates = {"nod": rng.uniform(1.4, 12), **OTHER_MOVES}
    total, size = sum(rates.values()), 3.4 * rng.lognormal(0, 0.3)
    steps, moves, now = np.zeros((len(t) + 100, 2)), [], 1.0

    def wander(seconds, pixels):
        noise = gaussian_filter1d(rng.normal(size=(len(t), 2)), seconds * FPS, axis=0)
        return noise / noise.std() * pixels

    def add(kind, frame):
        seconds, *path = movement(kind, t[:100], rng)
        steps[frame : frame + 100] += size * rng.lognormal(0, 0.45) * np.diff(path, prepend=0).T
        return seconds

    speaking = wander(3, 1)[:, 0] > 0
    while now < SECONDS - 4:
        odds = np.array(list(rates.values()))
        odds[0] *= 0.7 if speaking[int(now * FPS)] else 1.3
        kind = rng.choice(list(rates), p=odds / odds.sum())
        moves.append((kind, now, now + add(kind, int(now * FPS))))
        now = moves[-1][2] + rng.exponential(60 / total - 1)
    for kind, rate in UNLABELLED.items():
        for frame in rng.integers(len(t), size=round(rate * rng.lognormal(0, 0.4) * SECONDS / 60)):
            if speaking[frame] or rng.random() < 0.4:
                add(kind, frame)

    xy = steps[: len(t)].cumsum(axis=0)
    xy -= uniform_filter1d(xy, 20 * FPS, axis=0)  # people drift back to where they stood
    restless = (0.4 + 0.6 * speaking[:, None]) * wander(0.12, 0.55 * rng.lognormal(0, 0.3))
    jitter = wander(0.02, 0.15 * rng.lognormal(0, 0.25)) * np.exp(wander(1, 0.35)[:, :1])
    xy = np.round(xy + wander(1, [4, 1.5]) + restless + jitter + (400, 200))
    for start in rng.integers(len(t), size=25):
        xy[start : start + rng.integers(1, FPS)] = np.nan
    xy[rng.integers(len(t), size=15)] = 0
    return t, xy, moves


def energy_rule(track):
    """Vertical RMS at 1.5 to 5 Hz over 2.5 times its median and 1.5 times the horizontal."""
    t = np.arange(track.time[0], track.time[-1], 1 / FPS)
    even = [np.interp(t, track.time, axis) for axis in track.position.T]
    band = sosfiltfilt(butter(2, (1.5, 5), "bandpass", fs=FPS, output="sos"), even)
    x, y = np.sqrt(np.abs(uniform_filter1d(band**2, FPS // 2)))
    found = runs((y > 2.5 * np.median(y)) & (y > 1.5 * x))
    return [t[run].mean() for run in found if run.stop - run.start >= 0.3 * FPS]


def detector(track, sensitivity):
    return [(n.start + n.end) / 2 for n in find_nods(track, sensitivity) if n.kind == "nod"]


def score(name, method, people):
    """A hit is a midpoint within 0.2 s of a nod that no other has claimed."""
    hits, true, false = 0, 0, Counter()
    began = time.process_time()
    for track, moves in people:
        unclaimed = [move for move in moves if move[0] == "nod"]
        true += len(unclaimed)
        for middle in method(track):
            near = [move for move in moves if move[1] - 0.2 <= middle <= move[2] + 0.2]
            if hit := next((move for move in near if move in unclaimed), None):
                unclaimed.remove(hit)
                hits += 1
            else:
                false[str(near[0][0]) if near else "nothing"] += 1
    found = hits + false.total()
    print(
        f"{name:16} F1 {2 * hits / (found + true):.2f}  precision {hits / found:.2f}  "
        f"recall {hits / true:.2f} of {true}  {time.process_time() - began:.1f} CPU s  "
        f"false on {dict(false.most_common())}"
    )


def simulate(first_seed):
    made = map(conversation, range(first_seed, first_seed + PEOPLE))
    return [(Track.from_positions("", t, xy, "track units"), moves) for t, xy, moves in made]


if __name__ == "__main__":
    people = simulate(int(sys.argv[1]) if sys.argv[1:] else REPORTED_SEED)
    score("energy rule", energy_rule, people)
    for each in (0.7, 1, 1.5):
        score(f"sensitivity {each}", partial(detector, sensitivity=each), people)
