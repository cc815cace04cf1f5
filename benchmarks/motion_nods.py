"""How well `motion nods` finds nods in simulated conversations, beside a plain energy rule.

The tracks imitate a face detector's output on people who stand and talk: 25 Hz, whole pixels,
jitter, gaps and stray zeros, with more turns, tilts, jerks and shifts of posture than nods.
A simulation shows robustness to what it contains. It does not stand in for labelled people.

    python benchmarks/motion_nods.py [FIRST_SEED]
"""

import sys
import time
from collections import Counter

import numpy as np
from scipy.ndimage import gaussian_filter1d, uniform_filter1d
from scipy.signal import butter, sosfiltfilt

from agent_nod.arrays import runs
from agent_nod.motion.nods import find_nods
from agent_nod.motion.tracks.track import Track

FPS, SECONDS, PEOPLE = 25, 300, 24
REPORTED_SEED = 1000  # the detector's constants were chosen on seeds below 100
OTHER_MOVES = {"turn": 4, "tilt": 4, "jerk": 1.5, "lean": 5, "shake": 2.5, "waggle": 2}  # a minute


def ease(progress):
    return 0.5 - 0.5 * np.cos(np.pi * np.clip(progress, 0, 1))


def through(turns, seconds, t, rng):
    """Pass smoothly through the values `turns`, on legs of uneven length."""
    legs = rng.uniform(0.7, 1.3, len(turns) - 1)
    legs *= seconds / legs.sum()
    starts = np.cumsum(legs) - legs
    moves = zip(np.diff(turns), starts, legs, strict=True)
    return sum(step * ease((t - start) / leg) for step, start, leg in moves)


def movement(kind, t, size, rng):
    """Return (seconds, x, y) of one movement that starts at t = 0."""
    seconds = float(np.clip(rng.lognormal(np.log(0.88), 0.5), 0.3, 3))
    size *= rng.lognormal(0, 0.5)
    cycles = max(1, round(seconds * rng.uniform(1.2, 3)))
    if kind == "nod":
        lift = [-rng.uniform(0.1, 0.6)] if rng.random() < 0.4 else []
        dips = [
            v for c in range(cycles) for v in (0.8**c * rng.uniform(0.7, 1), rng.normal(0, 0.2))
        ]
        y = size * through([0, *lift, *dips], seconds, t, rng)
        return seconds, rng.normal(0, 0.3) * y, y
    if kind in ("shake", "waggle"):
        x = size * through([0, *((-0.8) ** c for c in range(2 * cycles)), 0], seconds, t, rng)
        return seconds, x, rng.normal(0, 0.2 if kind == "shake" else 0.5) * x
    if kind == "jerk":
        y = -size * through([0, 1, rng.uniform(0, 0.8)], 0.7 * seconds, t, rng)
        return 0.7 * seconds, rng.normal(0, 0.3) * y, y
    stays = [0, 1] if rng.random() < 0.6 else [0, 1, 1, rng.uniform(0, 0.5)]
    path = rng.choice([-1, 1]) * size * through(stays, seconds, t, rng)
    arc = size * through([0, rng.normal(0, 0.4), 0], seconds, t, rng)
    across, down = {"turn": (3, 0.5), "tilt": (2, 0.7), "lean": (0.7, 1.5)}[kind]
    return seconds, across * path, down * rng.uniform(0.3, 1.3) * path + arc


def conversation(seed):
    """Return times, (n, 2) pixels, and each movement's (kind, start, end)."""
    rng = np.random.default_rng(seed)
    t = np.arange(FPS * SECONDS) / FPS
    rates = {"nod": rng.uniform(1.4, 12), **OTHER_MOVES}
    total, size = sum(rates.values()), 3.6 * rng.lognormal(0, 0.3)
    xy, moves, now = np.zeros((len(t), 2)), [], 1.0
    while now < SECONDS - 4:
        kind = rng.choice(list(rates), p=np.array(list(rates.values())) / total)
        seconds, x, y = movement(kind, t - now, size, rng)
        xy += np.column_stack([x, y])
        moves.append((kind, now, now + seconds))
        now += seconds + rng.exponential(60 / total - 1)

    def wander(seconds, pixels):
        noise = gaussian_filter1d(rng.normal(size=xy.shape), seconds * FPS, axis=0)
        return noise / noise.std() * pixels

    xy -= gaussian_filter1d(xy, 8 * FPS, axis=0)  # people drift back to where they stood
    talking = (wander(3, 1)[:, :1] > 0) * wander(0.12, rng.uniform(0.3, 0.9))
    xy += wander(1, [4, 1.5]) + talking + wander(0.02, rng.uniform(0.25, 0.6))
    xy = np.round(xy + [400, 200])  # noqa: RUF005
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


def detector(track):
    return [(nod.start + nod.end) / 2 for nod in find_nods(track) if nod.kind == "nod"]


def score(method, people):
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
        f"{method.__name__:12} F1 {2 * hits / (found + true):.2f}  precision {hits / found:.2f}  "
        f"recall {hits / true:.2f} of {true}  {time.process_time() - began:.1f} CPU s  "
        f"false on {dict(false.most_common())}"
    )


def simulate(first_seed):
    made = map(conversation, range(first_seed, first_seed + PEOPLE))
    return [(Track.from_positions("", t, xy, "track units"), moves) for t, xy, moves in made]


if __name__ == "__main__":
    people = simulate(int(sys.argv[1]) if sys.argv[1:] else REPORTED_SEED)
    score(energy_rule, people)
    score(detector, people)
