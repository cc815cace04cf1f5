"""Does the agent move as much as the person whose style it has?

Learns a style from each video or track, has the agent speak 900 words that took no part in the
learning, and gives the agent's standard deviation at 0.3 to 4 Hz over the person's, on each axis.
The person is taken while speaking, where the input tells when that is.

    python benchmarks/motion_style.py UTTERANCES.txt INPUT...
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.signal import butter, sosfiltfilt

from agent_nod import NodPlanner
from agent_nod.motion.agent import spoken_angles
from agent_nod.motion.inputs import Reading, read_track
from agent_nod.motion.speaking import read_turns, within
from agent_nod.motion.style import learn_style

FPS, WORDS = 25, 900
BAND = butter(4, (0.3, 4), "bandpass", fs=FPS, output="sos")


def report(path, text, folder):
    reading = Reading(fps=25, radians=path.suffix.endswith("rad"))
    track, turns = read_track(path, reading), read_turns(path, reading)
    style = learn_style([track], turns=[turns])
    (folder / "style.json").write_text(style.to_json())
    ours = spoken_angles(NodPlanner(styles=[folder / "style.json"]), text, FPS, [9])
    time, theirs = track.angles(FPS)
    seen = np.isfinite(theirs[:, 0])
    theirs = sosfiltfilt(BAND, theirs[seen], axis=0)
    person = (theirs if turns is None else theirs[within(turns, time[seen])]).std(axis=0)
    ratios = sosfiltfilt(BAND, ours, axis=0).std(axis=0) / person
    cells = (", ".join(f"{value:.2f}" for value in each) for each in (person, ratios))
    print("|", path.name, "|", round(track.seconds_seen), "|", " | ".join(cells), "|")


if __name__ == "__main__":
    words = Path(sys.argv[1]).read_text(encoding="utf-8").split()[-WORDS:]
    print("| Input | Seconds | The person: pitch, yaw, roll | The agent, as a multiple |")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:]:
            report(Path(name), " ".join(words), Path(scratch))
