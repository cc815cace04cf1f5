"""SRT and WebVTT."""

import html
import re
from collections.abc import Iterator
from itertools import chain, pairwise

from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.timings.fragments import PROGRESS, Fragment

CLOCK = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,9})?"

_SPAN = re.compile(rf"({CLOCK})\s*-->\s*({CLOCK})(?:\s.*)?")
_INNER_TIME = re.compile(rf"<({CLOCK})>")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_STYLING = re.compile(
    r"^(?:<[a-z][^<>]{0,80}>){0,3}-(?!\d)"  # the dash before a speaker's line
    r"|</?[bciu](?:\.[\w.-]{1,80})?>|\{\\[^{}]{0,200}\}"
)


def clock_seconds(clock: str) -> float:
    parts = reversed(clock.replace(",", ".").split(":"))
    return sum(float(part) * 60.0**place for place, part in enumerate(parts))


def read_subtitles(text: str) -> Iterator[Fragment]:
    """Yield each cue, cut short where the next begins."""
    last = None
    for cue in _cues(text):
        if cue.start is None:
            yield cue
        elif last is None or last.start is None or last.end is None:
            last = cue
        elif cue.start == last.start:
            last.text += f" {cue.text}"
        else:
            if cue.start > last.start:
                last.end = min(last.end, cue.start)
            yield last
            last = cue
        if last and len(last.text) > 10_000:
            raise InputError("`alignment`: a subtitle is over 10,000 characters", "too_large")
    if last:
        yield last


def _cues(text: str) -> Iterator[Fragment]:
    span, lines, previous, comment, last_number = None, list[str](), "", False, 0
    # Captions that time each word scroll: a cue repeats the last line of the one before.
    scrolling, webvtt = bool(_INNER_TIME.search(text)), "WEBVTT" in text[:20]
    rows = ((number, row.strip()) for number, row in enumerate(text.splitlines(), 1) if row.strip())
    for (number, row), (next_number, next_row) in pairwise(chain(rows, [(0, "")])):
        yield PROGRESS
        after_blank, last_number = number > last_number + 1, number
        if after_blank:
            comment = webvtt and bool(_NOT_A_CUE.match(row))
        # A cue's name, before its times, shows two of these signs.
        named = "-->" in next_row and after_blank + row.isdigit() + (next_number == number + 1) > 1
        if "-->" in row:
            if span:
                yield from _cut(" ".join(lines), *span)
            span, lines, comment = _span(row, number), [], False
        elif not (comment or named):
            row = _STYLING.sub("", row)
            if not (scrolling and row == previous):
                lines.append(row)
            previous = _INNER_TIME.sub("", row)
    if span:
        yield from _cut(" ".join(lines), *span)


def _span(row: str, number: int) -> tuple[float, float]:
    if times := _SPAN.fullmatch(row):
        start, end = map(clock_seconds, times.groups())
        if start <= end:
            return start, end
    raise InputError(f"`alignment`, line {number}: {row[:60]!r} is not a subtitle's start and end")


def _cut(text: str, start: float, end: float) -> Iterator[Fragment]:
    """WebVTT may time the words inside a cue."""
    parts = _INNER_TIME.split(text)
    times = [start, *map(clock_seconds, parts[1::2]), end]
    for words, span in zip(parts[::2], pairwise(times), strict=True):
        if words.strip():
            yield Fragment(html.unescape(words), *span)
