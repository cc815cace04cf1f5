"""How the agent really moves, to set beside a person."""

from collections.abc import Iterable
from importlib.resources import files
from typing import Any

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.planning.planner import NodPlanner


def usual_replies() -> list[str]:
    """Two minutes of what an assistant might say."""
    return files(__package__).joinpath("replies.txt").read_text(encoding="utf-8").splitlines()


def spoken_angles(
    planner: NodPlanner, text: str, fps: int, seeds: Iterable[int], **options: Any
) -> FloatArray:
    """Return (n, 3) pitch, yaw and roll while the agent says the text once for each seed."""
    plans = (planner.plan(text, fps=fps, seed=seed, **options) for seed in seeds)
    parts = [(p.angles, int(fps * p.words[-1].start)) for p in plans if p.angles]
    return np.vstack([np.transpose([a.pitch, a.yaw, a.roll])[:frames] for a, frames in parts])
