"""The kinemes' report: one HTML file with no scripts and nothing to fetch."""

from collections.abc import Sequence
from html import escape
from importlib.resources import files
from string import Template

import numpy as np

from agent_nod.arrays import FloatArray, runs
from agent_nod.motion.kinemes.events import FPS, Events
from agent_nod.motion.kinemes.lpc import impulse_response
from agent_nod.motion.kinemes.model import Kinemes

RESPONSE_SECONDS = 2
EXAMPLES = 3
TIMELINE_CELLS = 1000
PALETTE = (
    "#2f6fde", "#f08a24", "#2ca36b", "#d9434e", "#8d62d0",
    "#19a9bd", "#dd6fb3", "#9aa626", "#8c5a3c", "#5d6b7e",
)  # fmt: skip


def render_report(kinemes: Kinemes, recordings: Sequence[Events]) -> str:
    posteriors = [kinemes.mixtures[0].posteriors(events.features) for events in recordings]
    total = sum(map(len, recordings))
    shares = np.concatenate(posteriors).sum(axis=0) / max(total, 1)
    cards = [
        _card(kinemes, kineme, share, _examples(kinemes, kineme, recordings, posteriors))
        for kineme, share in enumerate(shares)
    ]
    page = Template(files(__package__).joinpath("report.html").read_text(encoding="utf-8"))
    return page.substitute(
        kinemes=kinemes.size,
        events=f"{total:,}",
        recordings=len(recordings),
        seen=_clock(sum(events.seconds_seen for events in recordings)),
        colours="\n".join(f".k{k} {{ --colour: {_colour(k)}; }}" for k in range(kinemes.size)),
        cards="\n".join(cards),
        key=" ".join(
            f'<span class="k{k}"><i></i>{k + 1} {name}</span>'
            for k, name in enumerate(kinemes.descriptions)
        ),
        timelines="\n".join(map(_timeline, recordings, posteriors)),
    )


def _colour(kineme: int) -> str:
    return PALETTE[kineme] if kineme < len(PALETTE) else f"hsl({kineme * 137.5 % 360:.0f} 55% 68%)"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(int(max(seconds, 0)), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _card(kinemes: Kinemes, kineme: int, share: float, examples: str) -> str:
    responses = np.array(
        [impulse_response(a, RESPONSE_SECONDS * FPS) for a in kinemes.filters(kineme)]
    )
    responses *= (kinemes.speeds[kineme] / np.abs(responses).max(axis=1))[:, None]
    heights = 60 - 52 * responses / max(kinemes.speeds[kineme].max(), 1e-9)
    across, down = (" ".join(f"{5 * x},{y:.1f}" for x, y in enumerate(ys)) for ys in heights)
    speed = np.hypot(*kinemes.speeds[kineme])
    return f"""<article class="k{kineme}">
<h3><b>{kineme + 1}</b> {kinemes.descriptions[kineme].capitalize()} <span>{share:.0%}</span></h3>
<p>{kinemes.frequency(kineme):.1f} Hz, at {speed:.1f} times the person's usual speed</p>
<svg viewBox="0 0 300 126" role="img" aria-label="Impulse responses of kineme {kineme + 1}">
<path d="M0 60H300M0 4V112M150 4V112M300 4V112"/>
<polyline class="across" points="{across}"/><polyline class="down" points="{down}"/>
<text y="124">0</text><text x="144" y="124">1 s</text><text x="286" y="124">2 s</text></svg>
<ul>{examples or "<li>No event here</li>"}</ul></article>"""


def _examples(
    kinemes: Kinemes, kineme: int, recordings: Sequence[Events], posteriors: list[FloatArray]
) -> str:
    """List the events nearest the kineme's centre, from different recordings where it can."""
    mean, variance = kinemes.mixtures[0].means[kineme], kinemes.mixtures[0].variances[kineme]
    candidates = []
    for events, posterior in zip(recordings, posteriors, strict=True):
        own = np.flatnonzero(posterior.argmax(axis=1) == kineme)
        distances = ((events.features[own] - mean) ** 2 / variance).sum(axis=1)
        for rank, best in enumerate(np.argsort(distances)[:EXAMPLES]):
            start, end = events.times[own[best]]
            candidates.append((rank, distances[best], events.name, start, end))
    return "".join(
        f"<li><span>{escape(name)}</span> {_clock(start)}–{_clock(end + 0.5)}</li>"
        for _, _, name, start, end in sorted(candidates)[:EXAMPLES]
    )


def _timeline(events: Events, posteriors: FloatArray) -> str:
    """Draw what fills each thousandth of the recording, so that its size is bounded."""
    first, last = events.span

    def cells(start: float, end: float) -> slice:
        return slice(*(round((t - first) / (last - first) * TIMELINE_CELLS) for t in (start, end)))

    names = ["missing", "still", *(f"k{k}" for k in range(posteriors.shape[1]))]
    filled = np.zeros(TIMELINE_CELLS, int)
    for start, end in events.seen:
        filled[cells(max(first, start - 0.1), end + 0.1)] = 1  # resampling loses a frame or two
    for (start, end), kineme in zip(events.times, posteriors.argmax(axis=1), strict=True):
        filled[cells(start, end)] = 2 + kineme
    paths = "".join(
        f'<path class="{names[value]}" d="'
        + "".join(f"M{run.start} 0H{run.stop}V1H{run.start}z" for run in runs(filled == value))
        + '"/>'
        for value in np.unique(filled)
    )
    return (
        f'<tr><th>{escape(events.name)}</th><td><svg viewBox="0 0 {TIMELINE_CELLS} 1" '
        f'preserveAspectRatio="none">{paths}</svg></td>'
        f"<td>{_clock(last - first + 0.5)}</td><td>{len(events)}</td></tr>"
    )
