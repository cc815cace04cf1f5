"""Draws a plan: the words on a timeline, their scores, and the head's angles."""

from pathlib import Path

from matplotlib.figure import Figure

from agent_nod.files import replacing
from agent_nod_bridge import Curve, InputError, Plan

FPS = 120
LONGEST_SECONDS = 120
INK, NOD, SHAKE, TILT, SCORE = "#1f2933", "#0b6bcb", "#d9480f", "#5c940d", "#dde5ee"


def save_plot(plan: Plan, path: Path) -> None:
    curve = Curve(plan)
    if path.suffix.lower() not in (".png", ".svg", ".pdf", ".jpg"):
        raise InputError(f"{path}: a plot is a .png, .svg, .pdf or .jpg file")
    if curve.end > LONGEST_SECONDS:
        raise InputError(f"a plot shows {LONGEST_SECONDS} s at most; use --format curve for more")
    angles = curve.sample(FPS)
    times = [frame / FPS for frame in range(len(angles.pitch))]
    figure = Figure((max(6.0, 1.9 * curve.end), 2.9), dpi=130, layout="constrained")
    head, scores = figure.subplots(2, sharex=True, height_ratios=(3, 1))

    for gesture in plan.gestures:
        colour = NOD if gesture.kind == "nod" else SHAKE
        head.axvspan(gesture.start, gesture.end, color=colour, alpha=0.08, linewidth=0)
    head.plot(times, angles.pitch, color=NOD, linewidth=2, label="pitch (chin down)", zorder=3)
    for label, colour, axis in ("yaw", SHAKE, angles.yaw), ("roll", TILT, angles.roll):
        if any(axis):
            head.plot(times, axis, color=colour, linewidth=1.5, label=label)
    head.set_ylabel("degrees")
    head.margins(y=0.15)
    head.invert_yaxis()
    figure.legend(loc="outside upper right", frameon=False, ncols=3)
    head.tick_params(bottom=False)

    colours = {g.word: NOD if g.kind == "nod" else SHAKE for g in plan.gestures}
    top = 2.2 * max((word.score or 0 for word in plan.words), default=0) or 1
    for index, word in enumerate(plan.words):
        middle = (word.start + word.end) / 2
        scores.bar(middle, word.score or 0, 0.94 * (word.end - word.start), color=SCORE)
        weight = "bold" if index in colours else "normal"
        style = {"color": colours.get(index, INK), "weight": weight, "size": 9}
        scores.text(middle, 0.7 * top, word.text, style, ha="center", parse_math=False)
    scores.set(ylim=(0, top), yticks=[], ylabel="score", xlabel="seconds")
    head.spines[["top", "right", "bottom"]].set_visible(False)
    scores.spines[["top", "right", "left"]].set_visible(False)
    with replacing(path) as scratch:
        figure.savefig(scratch)
