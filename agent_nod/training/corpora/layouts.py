"""The layouts in which annotation tables come: with a header, or as ELAN exports without one."""

import re
from collections.abc import Iterator
from itertools import dropwhile, product
from pathlib import Path
from statistics import median
from typing import NamedTuple

from agent_nod.files import printable
from agent_nod.tables import NoHeaderError, Row, column_key, is_summary, parse_number, read_rows
from agent_nod.training.corpora.tiers import Annotation
from agent_nod_bridge import InputError

LONGEST_MEDIAN_SECONDS = 30  # bare whole numbers with longer spans than this are milliseconds
SAMPLE = 200  # rows from which an export's columns are told

_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
_MILLISECONDS = re.compile(r"(?<![a-z.])(ms|msecs?|millis|milliseconds)(?![a-z])", re.I)
_COLUMNS = {
    "start": re.compile(r"(?:start|begin|onset)(?:_?time)?(?:[_(\[].*)?|tmin"),
    "end": re.compile(r"(?:end|offset|stop)(?:_?time)?(?:[_(\[].*)?|tmax"),
    "duration": re.compile(r"duration.*|file_?path"),
    "tier": re.compile(r"tier(?:_name|_id)?|type|kind"),
    "value": re.compile(r"annotations?(?:_value)?|value|label|text"),
    "speaker": re.compile(r"speaker|participant|person"),
    "recording": re.compile(r"recording|file(?:_?name)?|session"),
}


def read_layout(path: Path) -> list[Annotation]:
    rows = read_rows(path)
    for index, header in enumerate(rows[:SAMPLE]):
        columns = _header(header.cells)
        if {"start", "end"} <= columns.keys():
            body = [row for row in rows[index + 1 :] if row.cells != header.cells]
            found = list(_under_header(path, header, columns, body))
            if _MILLISECONDS.search(header.cells[columns["start"]]):
                return _from_milliseconds(found)
            break
    else:
        found = list(_without_header(path, rows))
    if not found or median(each.end - each.start for each in found) <= LONGEST_MEDIAN_SECONDS:
        return found
    if all(each.start.is_integer() and each.end.is_integer() for each in found):
        return _from_milliseconds(found)
    raise InputError(
        f"{path}: most annotations last over {LONGEST_MEDIAN_SECONDS} s; "
        "if the times are milliseconds, head their columns `start_ms` and `end_ms`"
    )


def _from_milliseconds(found: list[Annotation]) -> list[Annotation]:
    return [each._replace(start=each.start / 1000, end=each.end / 1000) for each in found]


def _header(cells: list[str]) -> dict[str, int]:
    """Map each role to its first column."""
    keys = list(enumerate(map(column_key, cells)))[::-1]
    return {
        role: i for role, pattern in _COLUMNS.items() for i, key in keys if pattern.fullmatch(key)
    }


def _under_header(
    path: Path, header: Row, columns: dict[str, int], rows: list[Row]
) -> Iterator[Annotation]:
    """Either one column names each row's tier, or each tier has a column."""
    tiers = [
        i for i, name in enumerate(header.cells) if name and _header([name]).keys() <= {"value"}
    ]
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise InputError(f"{path}, line {row.line}: more cells than the header; quote the text")
        cells = row.cells + [""] * len(header.cells)
        named = {role: cells[index] for role, index in columns.items()}
        is_note = not (named["start"] or named["end"] or any(row.cells[1:]))
        if is_note or row.cells[0].startswith("#") or (row is rows[-1] and is_summary(row.cells)):
            continue
        span = _span(path, row, named["start"], named["end"])
        who = _recording(path, named.get("recording", "")), named.get("speaker", "")
        if "tier" in named or not tiers:
            yield Annotation(*who, named.get("tier", "nods"), *span, named.get("value", ""))
        else:
            yield from (
                Annotation(*who, header.cells[i], *span, cells[i]) for i in tiers if cells[i]
            )


class _Export(NamedTuple):
    """ELAN's columns: tier, perhaps participant, then begin, end and perhaps duration in each of
    its formats, the annotation, and perhaps its file."""

    first: int
    formats: int
    times: int

    @property
    def value(self) -> int:
        return self.first + self.formats * self.times

    def fits(self, cells: list[str]) -> bool:
        if len(cells) < self.value or not all(map(_is_time, cells[self.first : self.value])):
            return False
        starts = range(self.first, self.value, self.formats)
        groups = [list(map(_seconds, cells[at : at + self.formats])) for at in starts]
        (begin, *_), (end, *_), *duration = groups
        return (
            all(
                min(abs(t - same[0]), abs(t / 1000 - same[0])) < 0.002
                for same in groups
                for t in same
            )
            and all(abs(end - begin - same[0]) < 0.002 for same in duration)
            and end >= begin
        )


def _without_header(path: Path, rows: list[Row]) -> Iterator[Annotation]:
    rows = list(dropwhile(lambda row: sum(map(_is_time, row.cells)) < 2, rows))  # titles
    if not rows:
        raise NoHeaderError(
            f"{path} needs a header like tier,start,end,text, or to be ELAN's export"
        )
    # Most rows decide, since a participant or a word may be a number.
    fitting = {
        export: sum(export.fits(row.cells) for row in rows[:SAMPLE])
        for export in map(_Export._make, product((1, 2), (1, 2, 3), (2, 3)))
    }
    enough = 0.6 * max(fitting.values())
    export = max((each for each in fitting if fitting[each] >= enough), key=lambda e: e.value)
    for row in rows:
        cells = row.cells + [""] * (export.value + 2)
        span = _span(path, row, cells[export.first], cells[export.first + export.formats])
        file = next((c for c in cells[export.value + 1 :] if c.lower().endswith(".eaf")), "")
        speaker = cells[1] if export.first == 2 else ""
        yield Annotation(_recording(path, file), speaker, cells[0], *span, cells[export.value])


def _recording(path: Path, named: str) -> str:
    return (
        re.sub(r"(?i)^.*[/\\]|\.eaf$", "", named)
        if named.lower().endswith(".eaf")
        else named or printable(path.stem)
    )


def _is_time(cell: str) -> bool:
    try:
        return _seconds(cell) >= 0
    except ValueError:
        return False


def _span(path: Path, row: Row, start: str, end: str) -> tuple[float, float]:
    try:
        first, last = _seconds(start), _seconds(end)
    except ValueError:
        first = last = -1.0
    if not 0 <= first <= last:
        raise InputError(f"{path}, line {row.line}: {start!r} to {end!r} is not a span of time")
    return first, last


def _seconds(cell: str) -> float:
    if clock := _CLOCK.fullmatch(cell):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + parse_number(clock[3])
    return parse_number(cell)
