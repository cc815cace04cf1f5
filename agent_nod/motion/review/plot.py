"""Draws a track with its nods and shakes marked."""

import math
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from agent_nod.files import replacing
from agent_nod.motion.nods import Nod
from agent_nod.motion.tracks.track import Track

ROW_SECONDS, MOST_ROWS = 30, 40  # a longer track gets longer rows
COLOURS = {"nod": "#0b6bcb", "shake": "#d9480f", "labelled": "#2b8a3e"}


def save_plot(
    track: Track, nods: Sequence[Nod], labelled: Sequence[tuple[float, float]], path: Path
) -> None:
    first, last = track.span
    seconds = ROW_SECONDS * math.ceil((last - first) / ROW_SECONDS / MOST_ROWS)
    rows = max(1, math.ceil((last - first) / seconds - 0.01))
    time, position = track.resample(min(50, 3000 / seconds))
    row_of = np.minimum((time - first) // seconds, rows - 1)
    for row in np.unique(row_of[np.isfinite(position[:, 0])]):
        position[row_of == row] -= np.nanmedian(position[row_of == row], axis=0)
    reach = 1.35 * np.nanmax(np.nanquantile(abs(position[:, :2]), 0.995, axis=0)) or 1

    figure = Figure((13, 0.8 + 1.5 * rows), dpi=110, layout="constrained")
    names = ("yaw", "pitch (chin down)") if track.unit == "degrees" else ("right", "down")
    for row, axes in enumerate(figure.subplots(rows, squeeze=False)[:, 0]):
        start = first + row * seconds
        end = last if rows == 1 else start + seconds
        for values, name, kind in zip(position.T, names, ("shake", "nod"), strict=False):
            shown = row_of == row
            axes.plot(time[shown], values[shown], color=COLOURS[kind], linewidth=1, label=name)
        for nod in (nod for nod in nods if nod.end > start and nod.start < end):
            axes.axvspan(nod.start, nod.end, color=COLOURS[nod.kind], alpha=0.16, linewidth=0)
            middle, text = (nod.start + nod.end) / 2, f"{nod.confidence:.2f}"
            axes.text(middle, -0.97 * reach, text, size=8, ha="center", va="top", clip_on=True)
        bars = [(on, max(off - on, 0.05)) for on, off in labelled if off >= start and on < end]
        axes.broken_barh(bars, (0.88 * reach, 0.1 * reach), color=COLOURS["labelled"])
        axes.set(xlim=(start, end), ylim=(reach, -reach), ylabel=track.unit)
        axes.spines[["top", "right"]].set_visible(False)
    axes.set_xlabel("seconds")
    key = [
        Patch(color=COLOURS[k], alpha=0.16, label=f"{k}, with its confidence")
        for k in ("nod", "shake")
    ]
    key += [Patch(color=COLOURS["labelled"], label="your nods")] * bool(labelled)
    figure.legend(
        handles=[*axes.lines[::-1], *key], loc="outside lower center", frameon=False, ncols=5
    )
    figure.suptitle(track.name, parse_math=False)
    with replacing(path) as scratch:
        figure.savefig(scratch)
