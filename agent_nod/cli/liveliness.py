"""`agent-nod evaluate --tracks`: the agent's head beside people's."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from agent_nod.cli.render import columns
from agent_nod_bridge import InputError, TimedWord

if TYPE_CHECKING:
    from agent_nod import NodPlanner
    from agent_nod.arrays import FloatArray

WORDS = 1500  # of a corpus, about ten minutes


def read_people(paths: Iterable[Path], fps: float | None, radians: bool) -> dict[str, "FloatArray"]:
    """Return each track's angles in the longest stretch without a gap."""
    import numpy as np

    from agent_nod.arrays import runs
    from agent_nod.motion.inputs import Reading, list_inputs, read_track
    from agent_nod.training.evaluation.liveliness import FPS, LEAST_SECONDS

    people = {}
    for path in list_inputs(paths):
        track = read_track(path, Reading(fps=fps, radians=radians))
        _, angles = track.angles(FPS)
        stretches = (angles[run] for run in runs(np.isfinite(angles.sum(axis=1))))
        people[track.name] = max(stretches, key=len, default=angles[:0])
        if len(people[track.name]) < LEAST_SECONDS * FPS:
            raise InputError(f"{path} has no unbroken {LEAST_SECONDS} s of pitch, yaw and roll")
    return people


def compare_liveliness(
    planner: "NodPlanner",
    people: dict[str, "FloatArray"],
    turns: Sequence[Sequence[TimedWord]],
    seed: int,
) -> str:
    """The agent says the turns one after another or, with none, our own replies."""
    from agent_nod.motion.agent import spoken_angles, usual_replies
    from agent_nod.training.evaluation.liveliness import FPS, compare, liveliness

    words = [word.text for turn in turns for word in turn][:WORDS]
    text = " ".join(words if len(words) > WORDS / 10 else usual_replies())
    ours = spoken_angles(planner, text, FPS, range(seed, seed + 3))
    rows = [["", "spread of pitch, yaw, roll", "median speed", "bursts", "still"]]
    for name, angles in [*people.items(), ("the agent", ours)]:
        spreads, speed, bursts, still = liveliness(angles, FPS)
        degrees = ", ".join(f"{spread:.1f}°" for spread in spreads)
        rows.append([name, degrees, f"{speed:.1f}°/s", f"{bursts:.1f}", f"{still:.0%}"])
    told = [["3 s told apart (chance is 50%)", "the agent from a person", "one track from another"]]
    for name, sized in (("as it is", True), ("scaled to one speed", False)):
        agent, others = compare(ours, list(people.values()), sized=sized)
        told.append([name, f"{agent:.0%}", f"{others:.0%}" if len(people) > 1 else ""])
    return f"{columns(rows)}\n\n{columns(told)}"
