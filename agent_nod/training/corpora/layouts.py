"""The layouts in which annotation tables come: with a header, or as ELAN exports without one."""

import math
import re
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from agent_nod.files import printable
from agent_nod.tables import NoHeaderError, Row, column_key, parse_number, read_rows
from agent_nod_bridge import InputError

LONGEST_MEDIAN_SECONDS = 30  # bare whole numbers with longer spans than this are milliseconds

WORD_TIER = re.compile(r"words?|transcript(?:ion)?s?|speech|utterances?|tokens?|text", re.I)
HEAD_TIER = re.compile(r"(?:head[\s_-]?)?(?:gestures?|movements?|nods?)|head", re.I)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
_COLUMNS = {
    "start": re.compile(r"(?:start|begin|onset)(?:_?time)?(?:_.*)?"),
    "end": re.compile(r"(?:end|offset|stop)(?:_?time)?(?:_.*)?"),
    "tier": re.compile(r"tier(?:_name|_id)?|type|kind"),
    "value": re.compile(r"annotations?(?:_value)?|value|label|text"),
    "speaker": re.compile(r"speaker|participant|person"),
    "recording": re.compile(r"recording|file(?:_?name)?|session"),
}


class Annotation(NamedTuple):
    recording: str
    speaker: str
    tier: str
    start: float
    end: float
    value: str


def read_layout(path: Path) -> list[Annotation]:
    rows = read_rows(path)
    for index, row in enumerate(rows):
        columns = _header(row.cells)
        if {"start", "end"} <= columns.keys():
            body = [later for later in rows[index + 1 :] if later.cells != row.cells]
            found = list(_under_header(path, row, columns, body))
            break
    else:
        found = list(_without_header(path, rows))
    spans = sorted(each.end - each.start for each in found)
    whole = all(each.start.is_integer() and each.end.is_integer() for each in found)
    if found and whole and spans[len(spans) // 2] > LONGEST_MEDIAN_SECONDS:
        return [each._replace(start=each.start / 1000, end=each.end / 1000) for each in found]
    return found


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
        i for i, name in enumerate(header.cells) if HEAD_TIER.search(name) or WORD_TIER.search(name)
    ]
    if "tier" in columns and "value" not in columns:
        raise InputError(f"{path}, line {header.line}: there is a tier column but no `text` column")
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise InputError(f"{path}, line {row.line}: more cells than the header; quote the text")
        cells = row.cells + [""] * len(header.cells)
        named = {role: cells[index] for role, index in columns.items()}
        if row.cells[0].startswith("#") or not (
            named["start"] or named["end"] or any(row.cells[1:])
        ):
            continue  # a comment or a note
        span = _span(path, row, named["start"], named["end"])
        who = named.get("recording") or printable(path.stem), named.get("speaker", "")
        if "tier" in named:
            yield Annotation(*who, named["tier"], *span, named["value"])
        else:
            yield from (
                Annotation(*who, header.cells[i], *span, cells[i]) for i in tiers if cells[i]
            )


def _without_header(path: Path, rows: list[Row]) -> Iterator[Annotation]:
    """ELAN's default: tier, participant, begin, end and duration in each format, annotation."""
    rows = list(dropwhile(lambda row: sum(map(_is_time, row.cells)) < 2, rows))  # titles
    if not rows:
        raise NoHeaderError(
            f"{path} needs a header like tier,start,end,text, or to be ELAN's export"
        )
    first = 1 if all(_is_time(cell) for row in rows for cell in row.cells[1:2]) else 2
    times = [list(map(_seconds, takewhile(_is_time, row.cells[first:]))) for row in rows]
    # The usual row decides, since a word may be a number and a span may have no length.
    stop, formats = first + mode(map(len, times)), mode(map(_count_formats, times))
    for row in rows:
        cells = row.cells + [""] * (stop + formats + 1)
        span = _span(path, row, cells[first], cells[first + formats])
        yield Annotation(
            printable(path.stem), cells[1] * (first == 2), cells[0], *span, cells[stop]
        )


def _count_formats(times: list[float]) -> int:
    """How many cells in a row give its beginning, in seconds or in milliseconds."""
    same = takewhile(lambda t: any(math.isclose(t, times[0] * unit) for unit in (1, 1000)), times)
    return len(list(same))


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
