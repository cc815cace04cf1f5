"""Annotations on named tiers, from ELAN's files and Praat's."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from praatio.utilities.errors import PraatioException
from praatio.utilities.textgrid_io import parseTextgridStr
from pympi.Elan import Eaf

from agent_nod.files import printable, read_text
from agent_nod_bridge import InputError


class Annotation(NamedTuple):
    recording: str
    speaker: str  # or "" where the file names none
    tier: str
    start: float
    end: float
    value: str


def read_eaf(path: Path) -> list[Annotation]:
    """Annotations with no times of their own, such as the words of a timed sentence, are joined."""
    try:
        eaf = Eaf(str(path), suppress_version_warning=True)
        spans, joined = dict(_spans(eaf)), defaultdict(list)
        for tier, (aligned, dependent, about, _) in eaf.tiers.items():
            values = {name: each[2] for name, each in aligned.items()}
            for name, value in (values | {n: each[1] for n, each in dependent.items()}).items():
                speaker = about.get("PARTICIPANT", "").strip()
                joined[speaker, tier, *spans[_timed_ancestor(eaf, name)]].append(value.strip())
    except OSError:
        raise
    except Exception as error:  # pympi raises no narrower kind
        raise InputError(f"{path} is damaged or not an ELAN file: {error}") from None
    return [
        Annotation(printable(path.stem), speaker, tier, start / 1000, end / 1000, " ".join(values))
        for (speaker, tier, start, end), values in joined.items()
    ]


def _spans(eaf: Eaf) -> Iterator[tuple[str, tuple[int, int]]]:
    """Each annotation's milliseconds. An edge with no time takes the nearest time beyond it."""
    times = eaf.timeslots
    for aligned, *_ in eaf.tiers.values():
        onward = {start: (name, end) for name, (start, end, *_) in aligned.items()}
        for name, (start, end, *_) in aligned.items():
            if times[start] is not None:
                names = [name]
                while times[end] is None:
                    following, end = onward.pop(end)
                    names.append(following)
                yield from ((each, (times[start], times[end])) for each in names)


def _timed_ancestor(eaf: Eaf, name: str) -> str:
    for _ in eaf.tiers:  # each step is to another tier
        dependent = eaf.tiers[eaf.annotations[name]][1]
        if name not in dependent:
            break
        name = dependent[name][0]
    return name


def read_textgrid(path: Path) -> list[Annotation]:
    text = read_text(path)
    try:
        return [
            Annotation(printable(path.stem), "", tier["name"], float(at[0]), float(at[-1]), value)
            for tier in parseTextgridStr(text)["tiers"]
            for *at, value in tier["entries"]  # an interval's two times, or a point's one
        ]
    except (PraatioException, AttributeError, LookupError, ValueError):
        raise InputError(f"{path} is damaged, or not a TextGrid saved as text") from None
