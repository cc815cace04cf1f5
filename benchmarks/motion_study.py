"""Time each command on a made-up study, by default of the paper's size.

The paper has 561 recordings of ten minutes, 326 of them in pairs. Here each person mixes nods,
shakes and sweeps, and nods more the higher their rating. The first run writes the tracks (200 MB).

    python benchmarks/motion_study.py FOLDER [--recordings 561] [--minutes 10] [COMMAND...]
"""

import argparse
import contextlib
import io
import time
from pathlib import Path

import numpy as np
from scipy.signal import lfilter

from agent_nod.cli import app
from agent_nod.tables import format_csv

FPS = 30
MOTIONS = [(1, 2.5), (1, 1.2), (0, 2.0), (0, 1.0), (0, 0.3), (1, 0.3)]  # (axis, hertz)
PAIRED_SHARE = 326 / 561
SESSIONS_A_COUPLE = 2.5


def velocities(rating, frames, rng):
    taste = rng.dirichlet(np.full(len(MOTIONS), 6) + np.eye(len(MOTIONS))[0] * 0.4 * rating)
    velocity, start = rng.normal(0, 0.02, (frames, 2)), 0
    while (start := start + int(FPS * rng.uniform(1, 4))) < frames - FPS:
        axis, hertz = MOTIONS[rng.choice(len(MOTIONS), p=taste)]
        burst = velocity[start : (start := start + int(FPS * rng.uniform(1, 6)))]
        pole = 0.94 * np.exp(2j * np.pi * hertz * rng.lognormal(0, 0.25) / FPS)
        ringing = lfilter([1], np.poly([pole, pole.conjugate()]), rng.normal(size=(2, len(burst))))
        burst += (ringing / ringing.std()).T * np.roll([0.25, 0.08], axis) * rng.lognormal(0, 0.3)
    return velocity


def write_study(folder, recordings, minutes):
    rng, rows = np.random.default_rng(0), []
    paired = 2 * round(PAIRED_SHARE * recordings / 2)
    (folder / "tracks").mkdir(parents=True)
    for index in range(recordings):
        session, side = (index // 2, index % 2) if index < paired else (index - paired // 2, 0)
        side, rating = ("left", "right")[side], round(rng.uniform(1, 9), 2)
        rows.append([f"s{session}", side, f"{side}{int(session / SESSIONS_A_COUPLE)}", rating])
        velocity = velocities(rating, round(minutes * 60 * FPS), rng)
        table = np.column_stack([np.arange(len(velocity)) / FPS, velocity])
        path = folder / "tracks" / f"s{session}.{side}.csv"
        np.savetxt(path, table, "%.4f", ",", header="time,vx,vy", comments="")
    (folder / "table.csv").write_text(format_csv(["recording", "side", "person", "warmth"], rows))


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("commands", nargs="*", default=["kinemes", "classify", "similarity"])
    parser.add_argument("--recordings", type=int, default=561)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--ensemble", type=int, default=50, help="for classify: 10 is quicker")
    options = parser.parse_intermixed_args()
    folder = options.folder / f"{options.recordings}x{options.minutes:g}"
    if not (folder / "table.csv").exists():
        write_study(folder, options.recordings, options.minutes)
    study = [folder / "table.csv", "--tracks", folder / "tracks", "--rating", "warmth"]
    one, serial = folder / "tracks" / "s0.left.csv", ["--jobs", "1"]  # so that all CPU is counted
    arguments = {
        "kinemes": [folder / "tracks", "--out", folder / "kinemes", *serial],
        "classify": [*study, "--ensemble", options.ensemble, *serial],
        "similarity": [*study, *serial],
        "nods": [one],
        "style": [one, "--out", folder / "style.json"],
    }
    for command in options.commands:
        began = time.process_time()
        with contextlib.redirect_stdout(io.StringIO()) as output:
            app(["motion", command, *map(str, arguments[command])], standalone_mode=False)
        print(f"{command}: {time.process_time() - began:.1f} CPU s")
        print(*(f"    {line}" for line in output.getvalue().splitlines()[-4:]), sep="\n")


if __name__ == "__main__":
    main()
