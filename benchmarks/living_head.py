"""The default motion on long replies and between them: `living_head.py [PICTURE.png]`."""

import sys

import numpy as np
from matplotlib.figure import Figure
from rig import assistant_turns, data_folder, web_sentences

from agent_nod import NodPlanner
from agent_nod.training.evaluation.liveliness import liveliness
from agent_nod_bridge import Curve
from agent_nod_bridge.animation.idle import LOOKS, IdleMotion

FPS, REPLIES = 50, 60
TUNING_TURNS = 4_500  # the assistant turns on which the constants were set
PICTURED = (
    "Yes, that is a good plan. When I first moved to the city, I spent my weekends walking along "
    "the river, and the quiet streets behind the market became my favourite place to think. Have "
    "you ever been there? No, I can't book it for you, but the museum opens at nine, and the "
    "tickets are cheaper in the morning."
)


def angles_of(plan):
    return Curve(plan).render(np.arange(round(FPS * plan.words[-1].end)) / FPS).T


def mean_speed(angles):
    return FPS * np.linalg.norm(np.diff(angles, axis=0), axis=1).mean()


def speaking(name, plans):
    found = [liveliness(angles_of(plan), FPS) for plan in plans]
    print(f"{name}: the median of {len(plans)} replies, and their range")
    columns = np.array([[*each.spreads, *each[1:]] for each in found]).T
    for label, values in zip(
        ["pitch", "yaw", "roll", "speed", "bursts", "still"], columns, strict=True
    ):
        print(f"  {label} {np.median(values):.2f} ({values.min():.2f} to {values.max():.2f})")
    clear, gaps = [], []
    for plan in plans:
        curve, strokes = Curve(plan), [gesture.stroke for gesture in plan.gestures]
        rise = [(g, curve.at(g.stroke).pitch - curve.at(g.start).pitch) for g in plan.gestures]
        clear += [degrees >= 0.6 * g.amplitude for g, degrees in rise if g.kind == "nod"]
        gaps.append(np.diff([0, *strokes, plan.words[-1].end]).max())
    minutes = sum(plan.words[-1].end for plan in plans) / 60
    print(
        f"  {len(clear) / minutes:.1f} nods a minute, {np.mean(clear):.1%} of them clear; at most "
        f"{max(gaps):.0f} s between gestures; mean speed "
        f"{np.mean([mean_speed(angles_of(plan)) for plan in plans]):.1f}"
    )


def draw(plan, path):
    table = data_folder() / "tracks" / "hma_kinesics" / "sample1.poses_rad"
    person = np.degrees(np.loadtxt(table, delimiter=",", skiprows=1))[: 20 * 25, [2, 1, 3]]
    figure = Figure((9, 4.6), dpi=100, layout="constrained")
    above, below = figure.subplots(2, sharex=True)
    above.plot(np.arange(len(person)) / 25, person - person.mean(axis=0), linewidth=1.2)
    ours = angles_of(plan)[: 20 * FPS]
    below.plot(np.arange(len(ours)) / FPS, ours, linewidth=1.2, label=["pitch", "yaw", "roll"])
    for gesture in plan.gestures:
        below.axvspan(gesture.start, gesture.end, color="black", alpha=0.07, linewidth=0)
    for axes, title in (above, "A lively speaker"), (below, "agent-nod; gestures are shaded"):
        axes.set(xlim=(0, 20), ylabel="degrees")
        axes.set_title(title, loc="left", size=10)
        axes.spines[["top", "right"]].set_visible(False)
    below.set_xlabel("seconds")
    figure.legend(loc="outside upper right", frameon=False, ncols=3)
    figure.savefig(path)


def main(picture=None):
    planner = NodPlanner()
    sources = {
        "Assistant turns": assistant_turns()[TUNING_TURNS:],
        "Web text": web_sentences(8, 40),
    }
    for name, lines in sources.items():
        # The first twelve lines of each were looked at while the constants were set.
        replies = [" ".join(lines[first::REPLIES][12:24]) for first in range(REPLIES)]
        speaking(name, [planner.plan(reply) for reply in replies])
    for state in LOOKS:
        angles = IdleMotion(0).render(state, (1, 1, 1), np.arange(600 * FPS) / FPS).T
        print(f"{state}: mean speed {mean_speed(angles):.1f}")
    if picture:
        draw(planner.plan(PICTURED), picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
