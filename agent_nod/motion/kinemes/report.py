"""The kinemes' report: one HTML file with no scripts and nothing to fetch."""

import math
from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.motion.kinemes.events import FPS, Events
from agent_nod.motion.kinemes.lpc import impulse_response
from agent_nod.motion.kinemes.model import NO_KINEME, Assignment, Kinemes

UNFITTED = "fits no kineme"
RESPONSE_SECONDS = 2
EXAMPLES = 3
LINE_SECONDS = 600  # of a timeline, so that the shortest event is still a pixel wide
TICKS = (1, 2, 5, 10, 30, 60)  # seconds
PALETTE = (
    "#2f6fde", "#f08a24", "#2ca36b", "#d9434e", "#8d62d0",
    "#19a9bd", "#dd6fb3", "#9aa626", "#8c5a3c", "#1f4e79",
)  # fmt: skip


class Notes(NamedTuple):
    applied: str  # the file of saved kinemes, or "" if they were learnt now
    left_out: Sequence[str]  # why, for each input


class _Example(NamedTuple):
    recording: Events
    event: int


def render_report(kinemes: Kinemes, recordings: Sequence[Events], notes: Notes) -> str:
    assigned = [kinemes.assign(events) for events in recordings]
    labels = np.concatenate([each.kinemes for each in assigned])
    names = {**dict(enumerate(kinemes.descriptions)), NO_KINEME: UNFITTED}
    unfitted = int(np.sum(labels == NO_KINEME))
    cards = [
        _card(
            kinemes,
            k,
            np.sum(labels == k) / max(len(labels), 1),
            _examples(kinemes, k, recordings, assigned),
        )
        for k in names
        if k != NO_KINEME or unfitted
    ]
    origin = f"The kinemes were learnt from {kinemes.source or 'recordings that it does not name'}."
    if notes.applied:
        origin = f"Applied from the file {notes.applied}. {origin}"
    warning = f"{unfitted:,} of {len(labels):,} events fit no kineme, and count toward none."
    left_out = "".join(f"<li>{escape(reason)}</li>" for reason in notes.left_out)
    page = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return page.substitute(
        kinemes=kinemes.size,
        events=f"{len(labels):,}",
        recordings=len(recordings),
        seen=_clock(sum(events.seconds_seen for events in recordings)),
        origin=escape(origin),
        notes=f'<p class="note">{warning}</p>' * bool(unfitted)
        + f'<div class="note">Left out:<ul>{left_out}</ul></div>' * bool(left_out),
        colours="\n".join(f".k{k} {{ --colour: {_colour(k)}; }}" for k in range(kinemes.size)),
        cards="\n".join(cards),
        key=" ".join(
            _swatch(*entry)
            for entry in [
                *((f"k{k}", f"{k + 1 or ''} {name}") for k, name in names.items()),
                ("still", "still"),
                ("missing", "no face"),
            ]
        ),
        timelines="\n".join(map(_timeline, recordings, (each.kinemes for each in assigned))),
    )


def _swatch(style: str, text: str) -> str:
    """Drawn, since browsers print no backgrounds."""
    return (
        f'<span class="{style}"><svg viewBox="0 0 1 1"><path d="M0 0H1V1H0z"/></svg>{text}</span>'
    )


def _colour(kineme: int) -> str:
    return PALETTE[kineme] if kineme < len(PALETTE) else f"hsl({kineme * 137.5 % 360:.0f} 55% 68%)"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(max(seconds, 0)), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _card(kinemes: Kinemes, kineme: int, share: float, examples: list[_Example]) -> str:
    listed = "".join(
        f"<li><span>{escape(events.name)}</span> {_clock(start)}–{_clock(end + 0.5)}</li>"
        for events, event in examples
        for start, end in [events.times[event]]
    )
    body = f"{_motion(*examples[0])}<ul>{listed}</ul>" if examples else "<p>No event here</p>"
    if kineme == NO_KINEME:
        name, about = UNFITTED, "Far from the nearest kineme, or on its other axis"
    else:
        name, speed = kinemes.descriptions[kineme], np.hypot(*kinemes.speeds[kineme])
        about = f"{kinemes.frequency(kineme):.1f} Hz, at {speed:.1f} times the person's usual speed"
        body += _responses(kinemes, kineme)
    return f"""<article class="k{kineme}">
<h3><b>{kineme + 1 or "?"}</b> {name[0].upper()}{name[1:]} <span>{share:.0%}</span></h3>
<p>{about}</p>{body}</article>"""


def _motion(events: Events, event: int) -> str:
    path = events.motion(event)
    return _chart(path, 100, f"Example, spanning {np.ptp(path, axis=0).max():.2g} {events.unit}")


def _responses(kinemes: Kinemes, kineme: int) -> str:
    filters = kinemes.filters(kineme)
    responses = np.array([impulse_response(a, RESPONSE_SECONDS * FPS + 1) for a in filters]).T
    responses *= kinemes.speeds[kineme] / np.abs(responses).max(axis=0)
    return _chart(-responses, 44, "Impulse response")


def _chart(curves: FloatArray, height: int, title: str) -> str:
    """Draw (n, 2) values at FPS, side to side and downward."""
    xs = np.linspace(0, 300, len(curves))
    heights = height / 2 * (1 + 0.95 * curves / max(np.abs(curves).max(), 1e-12))
    across, down = (
        " ".join(f"{x:.0f},{y:.1f}" for x, y in zip(xs, ys, strict=True)) for ys in heights.T
    )
    return f"""<svg viewBox="0 0 300 {height + 16}" role="img" aria-label="{title}">
<path d="M0 {height / 2}H300M0 0V{height}M300 0V{height}"/>
<polyline class="across" points="{across}"/><polyline class="down" points="{down}"/>
<text y="{height + 12}">{title}</text>
<text x="300" y="{height + 12}" text-anchor="end">{(len(curves) - 1) / FPS:.1f} s</text></svg>"""


def _examples(
    model: Kinemes, kineme: int, recordings: Sequence[Events], assigned: list[Assignment]
) -> list[_Example]:
    """The events most like the kineme, from different recordings where it can."""
    candidates = []
    for number, (kinemes, _, distances) in enumerate(assigned):
        own = np.flatnonzero(kinemes == kineme)
        slant = np.arctan2(*recordings[number].speeds[own].T) - np.arctan2(*model.speeds[kineme])
        oddness = -distances[own] if kineme == NO_KINEME else distances[own] + 2 * abs(slant)
        for rank, best in enumerate(np.argsort(oddness)[:EXAMPLES]):
            candidates.append((rank, oddness[best], number, int(own[best])))
    return [_Example(recordings[n], event) for *_, n, event in sorted(candidates)[:EXAMPLES]]


def _timeline(events: Events, kinemes: IntArray) -> str:
    first, last = events.span
    lines = max(1, math.ceil((last - first) / LINE_SECONDS - 1e-6))
    seconds = LINE_SECONDS if lines > 1 else last - first
    spans = {"missing": np.array([events.span]), "still": events.seen + np.array([-0.1, 0.1])}
    starts, ends = events.times.T
    side_by_side = np.column_stack([starts, np.minimum(ends, np.append(starts[1:], np.inf))])
    spans |= {f"k{k}": side_by_side[kinemes == k] for k in np.unique(kinemes)}
    drawn = "".join(_line(spans, first + line * seconds, seconds, last) for line in range(lines))
    return (
        f"<tr><th>{escape(events.name)}</th><td>{drawn}</td>"
        f"<td>{_clock(last - first + 0.5)}</td><td>{len(events)}</td></tr>"
    )


def _line(spans: dict[str, FloatArray], start: float, seconds: float, last: float) -> str:
    """One line of a timeline, with its scale."""
    paths = ""
    for style, times in spans.items():
        within = (times.clip(max=last) - start).clip(0, seconds)
        shape = "".join(f"M{a:.1f} 0H{b:.1f}V1H{a:.1f}z" for a, b in within if b > a)
        paths += f'<path class="{style}" d="{shape}"/>' * bool(shape)
    step = next(step for step in TICKS if seconds / step <= 10)
    ticks = "".join(
        f'<span style="left:{(tick - start) / seconds:.2%}">{_clock(tick)}</span>'
        for tick in range(
            math.ceil(start / step) * step, math.ceil(min(start + 0.96 * seconds, last)), step
        )
    )
    return (
        f'<div class="line"><svg viewBox="0 0 {seconds:.2f} 1" preserveAspectRatio="none">'
        f"{paths}</svg>{ticks}</div>"
    )
