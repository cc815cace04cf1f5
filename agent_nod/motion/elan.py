"""Writing tiers to an ELAN file (EAF 3.0), new or a copy of the user's.

The XML is edited in place: pympi would drop what it does not know, such as links to vocabularies.
"""

import mimetypes
import os
import re
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, indent, parse, tostring

from agent_nod.files import printable
from agent_nod.motion.inputs import VIDEO_SUFFIXES
from agent_nod.outputs import OUR_TIER
from agent_nod_bridge import InputError

Interval = tuple[float, float, str]  # start and end in seconds, and the text

SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_ENDING = f" {OUR_TIER}"
ONE_TO_ONE = "Symbolic_Association"
_ORDER = (
    "LICENSE",
    "HEADER",
    "TIME_ORDER",
    "TIER",
    "LINGUISTIC_TYPE",
    "LOCALE",
    "LANGUAGE",
    "CONSTRAINT",
)
_LINKS = ("MEDIA_DESCRIPTOR", "LINKED_FILE_DESCRIPTOR")


class ElanDocument:
    """One that will be saved as `path`. It starts as `original`, or empty."""

    def __init__(self, path: Path, original: Path | None = None) -> None:
        self._folder, self._is_copy = path.resolve().parent, original is not None
        self._root = _read(original) if original else _blank()
        self._header, self._slots = (self._root.findall(tag)[0] for tag in ("HEADER", "TIME_ORDER"))
        ids = (e.get("ANNOTATION_ID") or e.get("TIME_SLOT_ID") or "" for e in self._root.iter())
        self._number = max(
            (int(n) for each in ids for n in re.findall(r"\d{1,9}", each)), default=0
        )
        for link in (each for each in self._header if original and each.tag in _LINKS):
            for name in filter(link.get, ("RELATIVE_MEDIA_URL", "RELATIVE_LINK_URL")):
                target = link.attrib[name].removeprefix("file:/")
                link.set(name, self._relative((original or path).resolve().parent / target))

    def link(self, source: Path) -> None:
        """Link a video, by a relative path too, so that the two can be moved together."""
        if source.suffix.lower() not in VIDEO_SUFFIXES:
            return
        media = self._header.findall("MEDIA_DESCRIPTOR")
        link = next((each for each in media if _file(each).name == source.name), None)
        if link is None:
            kind = mimetypes.guess_type(source.name)[0] or "video/*"
            link = Element("MEDIA_DESCRIPTOR", MEDIA_URL=source.resolve().as_uri(), MIME_TYPE=kind)
            self._header.insert(len(media), link)
        link.set("RELATIVE_MEDIA_URL", self._relative(source.resolve()))

    def origin(self, source: Path) -> float:
        """The second of a video, or of its track, at which the document's time starts."""
        for link in self._header.iter("MEDIA_DESCRIPTOR"):
            if f"{source.stem}.".startswith(f"{_file(link).stem}."):
                milliseconds = link.get("TIME_ORIGIN", "")
                return int(milliseconds) / 1000 if re.fullmatch(r"-?\d+", milliseconds) else 0.0
        return 0.0

    def add_tier(
        self, name: str, intervals: Sequence[Interval], details: Mapping[str, Sequence[str]] = {}
    ) -> None:
        """Add intervals in time order, and a dependent tier for each detail of them.

        ELAN allows no overlap, so intervals that do meet halfway.
        """
        tier, names = self._tier(name, _ENDING * self._is_copy, "motion"), []
        for start, end, text in _side_by_side(intervals):
            slots = {"TIME_SLOT_REF1": self._slot(start), "TIME_SLOT_REF2": self._slot(end)}
            names.append(self._annotate(tier, "ALIGNABLE_ANNOTATION", text, slots))
        for detail, texts in details.items():
            child = self._tier(f"{name} {detail}", _ENDING, "motion detail", tier)
            for parent, text in zip(names, texts, strict=True):
                self._annotate(child, "REF_ANNOTATION", text, {"ANNOTATION_REF": parent})

    def text(self) -> str:
        if not self._is_copy:  # in a user's file, the order also places slots that have no time
            self._slots[:] = sorted(self._slots, key=lambda each: int(each.attrib["TIME_VALUE"]))
        for counter in self._header.findall("PROPERTY[@NAME='lastUsedAnnotationId']"):
            counter.text = str(self._number)
        indent(self._root, "    ")
        xml = tostring(self._root, encoding="unicode")
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{xml}\n'

    def _tier(self, name: str, ending: str, kind: str, parent: Element | None = None) -> Element:
        taken = {tier.get("TIER_ID") for tier in self._root.iter("TIER")}
        names = (f"{name}{f' {n}' * (n > 1)}{ending}" for n in count(1))
        kind += _ENDING
        tier = self._add("TIER", "TIER_ID", next(each for each in names if each not in taken))
        tier.set("LINGUISTIC_TYPE_REF", kind)
        described = self._add("LINGUISTIC_TYPE", "LINGUISTIC_TYPE_ID", kind)
        described.set("TIME_ALIGNABLE", str(parent is None).lower())
        if parent is not None:
            tier.set("PARENT_REF", parent.attrib["TIER_ID"])
            described.set("CONSTRAINTS", ONE_TO_ONE)
            constraint = self._add("CONSTRAINT", "STEREOTYPE", ONE_TO_ONE)
            constraint.attrib.setdefault("DESCRIPTION", "One for each of the parent's annotations")
        return tier

    def _add(self, tag: str, key: str, name: str) -> Element:
        """Return the element of this name, put where the schema wants it if it is new."""
        for element in self._root.findall(tag):
            if element.get(key) == name:
                return element
        earlier = _ORDER[: _ORDER.index(tag) + 1]
        place = max(i for i, each in enumerate(self._root) if each.tag in earlier) + 1
        self._root.insert(place, Element(tag, {key: name}))
        return self._root[place]

    def _slot(self, seconds: float) -> str:
        self._number += 1
        name, milliseconds = f"ts{self._number}", max(0, round(1000 * seconds))
        SubElement(self._slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(milliseconds))
        return name

    def _annotate(self, tier: Element, tag: str, text: str, links: dict[str, str]) -> str:
        self._number += 1
        name = f"a{self._number}"
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, links, ANNOTATION_ID=name)
        SubElement(annotation, "ANNOTATION_VALUE").text = text
        return name

    def _relative(self, target: Path) -> str:
        """As ELAN writes it. There is none to another of Windows' drives."""
        if target.anchor != self._folder.anchor:
            return target.as_uri()
        path = printable(Path(os.path.relpath(target, self._folder)).as_posix())
        return path if path.startswith("../") else f"./{path}"


def _blank() -> Element:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
    SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    SubElement(root, "TIME_ORDER")
    return root


def _read(path: Path) -> Element:
    try:
        root = parse(path).getroot()
    except (ParseError, ValueError) as error:
        raise InputError(f"{path} is damaged or not an ELAN file: {error}") from None
    if root.find("HEADER") is None or root.find("TIME_ORDER") is None:
        raise InputError(f"{path} is not an ELAN file")
    return root


def _file(link: Element) -> Path:
    return Path(unquote(link.get("MEDIA_URL", "")).replace("\\", "/"))


def _side_by_side(annotations: Sequence[Interval]) -> list[Interval]:
    placed: list[Interval] = []
    for start, end, text in annotations:
        if placed and start < placed[-1][1]:
            start = (start + placed[-1][1]) / 2
            placed[-1] = (placed[-1][0], start, placed[-1][2])
        placed.append((start, end, text))
    return placed
