"""A plan as Behavior Markup Language, in the 1.0 standard or SmartBody's dialect.

Word i lies between the marks `T{2i}` and `T{2i+1}`. Each gesture is timed from its word's first
mark, so it stays on that word however fast the realiser speaks.
"""

import re
import uuid
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.plan import Gesture, Plan, Word

BML_NAMESPACE = "http://www.bml-initiative.org/bml/bml-1.0"
SPEECH_ID = "sp1"
FULL_DEGREES = 20.0  # BML 1.0 leaves `amount="1"` to the realiser; this is a big nod
SMARTBODY_FULL_DEGREES = {"nod": 30.0, "shake": 45.0}

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def to_bml(plan: Plan, id: str | None = None) -> str:
    """Write a BML 1.0 block: the speech, and a `head` for each gesture.

    Realisers refuse an `id` that they have seen, so by default each block gets a new one.
    """
    id = f"bml{uuid.uuid4().hex}" if id is None else id
    if not re.fullmatch(r"[A-Za-z_][\w.-]*", id, re.ASCII):
        raise InputError(f"a BML block's `id` is an XML name, such as bml1, not {id[:60]!r}")
    bml = Element("bml", xmlns=BML_NAMESPACE, id=id)
    text = SubElement(SubElement(bml, "speech", id=SPEECH_ID), "text")
    for number, gesture in enumerate(plan.gestures, 1):
        times = {"start": gesture.start, "stroke": gesture.stroke, "end": gesture.end}
        onset, mark = _anchor(plan, gesture)
        head = {
            "id": f"head{number}",
            "lexeme": gesture.kind.upper(),
            "repetition": str(gesture.repeats),
            "amount": _amount(gesture, FULL_DEGREES),
        }
        SubElement(bml, "head", head | {key: _at(mark, t - onset) for key, t in times.items()})
    indent(bml)
    _add_words(text, plan.words, "sync", "id")
    return tostring(bml, encoding="unicode")


def to_smartbody(plan: Plan) -> str:
    """Write the `act` that SmartBody takes: the speech, and a `head` for each gesture."""
    act = Element("act")
    bml = SubElement(act, "bml")
    speech = SubElement(bml, "speech", id=SPEECH_ID, type="application/ssml+xml")
    for gesture in plan.gestures:
        SubElement(bml, "head", smartbody_head(gesture, *_anchor(plan, gesture)))
    indent(act)
    _add_words(speech, plan.words, "mark", "name")
    return tostring(act, encoding="unicode")


def smartbody_head(gesture: Gesture, onset: float, mark: str) -> dict[str, str]:
    """The attributes of SmartBody's `head`, timed from a `mark` that falls at `onset`."""
    return {
        "type": gesture.kind.upper(),
        "amount": _amount(gesture, SMARTBODY_FULL_DEGREES[gesture.kind]),
        "repeats": str(gesture.repeats),
        "velocity": _number(gesture.repeats / (gesture.end - gesture.start)),
        "stroke": _at(mark, gesture.stroke - onset),
    }


def marks(word: int) -> tuple[str, str]:
    """The names of the marks before and after a word."""
    return f"T{2 * word}", f"T{2 * word + 1}"


def _anchor(plan: Plan, gesture: Gesture) -> tuple[float, str]:
    """The time and name of the mark at a gesture's word. With no word, times are the block's."""
    if gesture.word is None:
        return 0.0, ""
    return plan.words[gesture.word].start, f"{SPEECH_ID}:{marks(gesture.word)[0]}"


def _add_words(parent: Element, words: list[Word], tag: str, attribute: str) -> None:
    for index, word in enumerate(words):
        before, after = marks(index)
        SubElement(parent, tag, {attribute: before}).tail = _NOT_XML.sub("", word.text)
        SubElement(parent, tag, {attribute: after}).tail = " " if index + 1 < len(words) else ""


def _at(mark: str, offset: float) -> str:
    seconds = _number(abs(offset))
    if not mark:
        return seconds
    return mark if seconds == "0" else f"{mark}{'+' if offset > 0 else '-'}{seconds}"


def _amount(gesture: Gesture, full_degrees: float) -> str:
    return _number(min(gesture.amplitude / full_degrees, 1.0))


def _number(value: float) -> str:
    return f"{round(value, 3):g}"
