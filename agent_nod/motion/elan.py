"""Annotations as an ELAN file (EAF 3.0)."""

import mimetypes
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agent_nod.motion.inputs import VIDEO_SUFFIXES

Interval = tuple[float, float, str]  # start and end in seconds, and the text

SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}


def to_eaf(tiers: Mapping[str, Sequence[Interval]], source: Path) -> str:
    """Write tiers of annotations in time order. ELAN allows no overlap, so those meet halfway."""
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", SCHEMA, AUTHOR="", DATE=now, FORMAT="3.0", VERSION="3.0")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    if source.suffix.lower() in VIDEO_SUFFIXES:
        url, kind = source.resolve().as_uri(), mimetypes.guess_type(source.name)[0] or "video/*"
        SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=url, MIME_TYPE=kind)
    slots = SubElement(root, "TIME_ORDER")

    def slot(seconds: float) -> str:
        name, milliseconds = f"ts{len(slots) + 1}", max(0, round(1000 * seconds))
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(milliseconds))
        return name

    for name, annotations in tiers.items():
        tier = SubElement(root, "TIER", LINGUISTIC_TYPE_REF="motion", TIER_ID=name)
        for start, end, text in _side_by_side(annotations):
            annotation = SubElement(
                SubElement(tier, "ANNOTATION"),
                "ALIGNABLE_ANNOTATION",
                ANNOTATION_ID=f"a{len(slots) // 2 + 1}",
                TIME_SLOT_REF1=slot(start),
                TIME_SLOT_REF2=slot(end),
            )
            SubElement(annotation, "ANNOTATION_VALUE").text = text
    slots[:] = sorted(slots, key=lambda each: int(each.attrib["TIME_VALUE"]))
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="motion", TIME_ALIGNABLE="true")
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _side_by_side(annotations: Sequence[Interval]) -> list[Interval]:
    placed: list[Interval] = []
    for start, end, text in annotations:
        if placed and start < placed[-1][1]:
            start = (start + placed[-1][1]) / 2
            placed[-1] = (placed[-1][0], start, placed[-1][2])
        placed.append((start, end, text))
    return placed
