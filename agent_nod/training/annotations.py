"""Reads users' own annotations: a table of timed words and gestures, such as ELAN exports."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from agent_nod.tables import Row, column_key, parse_number, read_rows
from agent_nod.training.corpus import Corpus, HeadGesture, Recording, Span, choose_series
from agent_nod_bridge import InputError, TimedWord

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")
LONGEST_MEDIAN_SECONDS = 30  # bare whole numbers with longer spans than this are milliseconds

_WORD_TIER = re.compile(r"words?|transcript(?:ion)?s?|speech|utterances?|tokens?|text", re.I)
_HEAD_TIER = re.compile(r"(?:head[\s_-]?)?(?:gestures?|movements?|nods?)|head", re.I)
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d+(?:[.,]\d+)?)")
_TIME = re.compile(r"[\d:.,]*\d")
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


def read_annotations(path: Path, series: Sequence[str] = ()) -> Corpus:
    """Read one table or a folder of them. Each speaker is a series of their own."""
    files = (
        sorted(f for f in path.iterdir() if f.suffix.lower() in SUFFIXES)
        if path.is_dir()
        else [path]
    )
    left_out: Counter[str] = Counter()
    recordings: dict[tuple[str, str], Recording] = {}
    for annotation in (annotation for file in files for annotation in _read_file(file)):
        kind = _HEAD_TIER.search(annotation.tier) or _WORD_TIER.search(annotation.tier)
        if not kind:
            left_out[
                f"annotations on the tier {annotation.tier!r}, of neither words nor gestures"
            ] += 1
            continue
        # "A words" and "head@A" name their speaker.
        in_tier = annotation.tier.replace(kind[0], "").strip(" _-@.()")
        meeting, speaker = annotation.recording, annotation.speaker or in_tier or "speaker"
        blank = Recording(f"{meeting}.{speaker}", meeting, speaker, speaker, [])
        recording = recordings.setdefault((meeting, speaker.casefold()), blank)
        if kind.re is _HEAD_TIER:
            recording.gestures.append(_gesture(annotation, kind[0]))
        else:
            recording.words += _words(annotation)
    for recording in recordings.values():
        recording.words.sort(key=lambda word: word.start)
        recording.gestures.sort()
        if recording.gestures:
            recording.observed = [Span(0.0, float("inf"))]
        else:
            left_out["speakers with words but no gesture at all, taken as not annotated"] += 1
    if not any(recording.words and recording.nods() for recording in recordings.values()):
        raise InputError(
            f"{path} has no speaker with both words and nods; it needs a tier named like `words`, "
            "and one named like `head` or `gesture` with annotations that say `nod`"
        )
    chosen = choose_series({recording.series for recording in recordings.values()}, series)
    return Corpus([each for each in recordings.values() if each.series in chosen], left_out)


def _gesture(annotation: Annotation, tier: str) -> HeadGesture:
    label = annotation.value.casefold()
    nodding = re.search(r"(?<![a-z])(?<!no.)(?<!not.)(?:head)?nod(?!.?shake)", label)
    form = "nod" if nodding or ("nod" in tier.casefold() and "shake" not in label) else label
    function = next((name for name in ("agree", "emphasis") if name[:4] in label), "")
    return HeadGesture(annotation.start, annotation.end, form, function)


def _words(annotation: Annotation) -> Iterator[TimedWord]:
    """An annotation of several words shares its time among them, by their lengths."""
    words = annotation.value.split()
    start, letters = annotation.start, sum(map(len, words))
    for word in words:
        share = (annotation.end - annotation.start) * len(word) / letters
        yield TimedWord(word, start, start := start + share)


def _read_file(path: Path) -> list[Annotation]:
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
        i
        for i, name in enumerate(header.cells)
        if _HEAD_TIER.search(name) or _WORD_TIER.search(name)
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
        who = named.get("recording") or path.stem, named.get("speaker", "")
        if "tier" in named:
            yield Annotation(*who, named["tier"], *span, named["value"])
        else:
            yield from (
                Annotation(*who, header.cells[i], *span, cells[i]) for i in tiers if cells[i]
            )


def _without_header(path: Path, rows: list[Row]) -> Iterator[Annotation]:
    """ELAN's default: tier, participant, begin, end and duration in each format, annotation."""
    rows = [row for row in rows if sum(map(bool, map(_TIME.fullmatch, row.cells))) >= 2]
    if not rows:
        raise InputError(f"{path} needs a header like tier,start,end,text, or to be ELAN's export")
    first = 1 if all(_TIME.fullmatch(row.cells[1]) for row in rows) else 2
    stop = min(first + len(list(takewhile(_TIME.fullmatch, row.cells[first:]))) for row in rows)
    for row in rows:
        times, value = row.cells[first:stop], row.cells[stop : stop + 1]
        # The end is the next cell written in the same format as the beginning.
        ends = [time for time in times[1:] if time.count(":") == times[0].count(":")]
        if not ends:
            raise InputError(f"{path}, line {row.line}: cannot tell which cells are begin and end")
        span = _span(path, row, times[0], ends[0])
        yield Annotation(
            path.stem, row.cells[1] * (first == 2), row.cells[0], *span, "".join(value)
        )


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
