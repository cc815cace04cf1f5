"""A `vrExpress` request's XML, rewritten as the `vrSpeak` that a realiser performs.

This uses a DOM because SmartBody matches prefixed names such as `sbm:event` by their spelling,
which ElementTree does not keep.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from xml.dom.minidom import Document, Element
from xml.parsers.expat import ExpatError

from defusedxml import DefusedXmlException
from defusedxml.expatbuilder import parseString

from agent_nod_bridge.adapters.marked_speech import MarkedSpeech, letters
from agent_nod_bridge.bml import marks, smartbody_head
from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.plan import Plan, Word

SMARTBODY_NAMESPACE = "http://ict.usc.edu"
MAX_XML_CHARACTERS = 200_000
MAX_DEPTH = 32

Planning = Callable[[str], Plan]


def vr_speak(agent: str, addressee: str, id: str, xml: str, plan: Planning) -> str:
    """Add word marks, their events, and the head movements that `plan` gives for the speech."""
    document = _parse(xml)
    act = document.documentElement
    if act is None or act.localName != "act":
        raise InputError("the XML's root is not `act`")
    for child in _elements(act):
        if child.localName not in ("participant", "bml"):
            act.removeChild(child)
    blocks = _elements(act, "bml")
    if speeches := [speech for block in blocks for speech in _elements(block, "speech")]:
        speech, bml = MarkedSpeech(document, speeches), blocks[0]
        for block in blocks[1:]:  # its behaviours may refer to the speech
            for behaviour in _elements(act.removeChild(block)):
                bml.appendChild(behaviour)
        for behaviour in bml.getElementsByTagName("*"):
            for name, value in behaviour.attributes.items():
                behaviour.setAttribute(name, speech.retarget(value))

        def add(tag: str, attributes: dict[str, str]) -> None:
            element = bml.appendChild(document.createElement(tag))
            for name, value in attributes.items():
                element.setAttribute(name, value)

        def add_event(message: str, mark: str) -> None:
            event = {"message": message, "stroke": f"{speech.id}:{mark}"}
            add("sbm:event", event | {"xmlns:sbm": SMARTBODY_NAMESPACE})

        for index in range(len(speech.words)):
            mark, so_far = marks(index)[1], " ".join(speech.words[: index + 1])
            add_event(f"vrAgentSpeech partial {id} {mark} {so_far} ", mark)
        for head in _heads(plan("\n\n".join(speech.texts)), speech.words, speech.id):
            add("head", head)
        add_event(f"vrSpoke {agent} {addressee} {id} {' '.join(speech.texts)}", "relax")
    return document.toxml()


def _parse(xml: str) -> Document:
    if len(xml) > MAX_XML_CHARACTERS:
        raise InputError(f"the XML is over {MAX_XML_CHARACTERS:,} characters", "too_large")
    try:
        # Senders declare the wrong encoding, which a str overrides, and leave `sbm:` undeclared.
        document = parseString(xml.strip(), namespaces=False, forbid_dtd=True)
    except DefusedXmlException:
        raise InputError("the XML has a DTD, which is not allowed") from None
    except (ExpatError, ValueError) as error:
        raise InputError(f"the XML is malformed: {error}") from None
    level: list[Element] = _elements(document)
    for _ in range(MAX_DEPTH):
        level = [child for parent in level for child in _elements(parent)]
    if level:
        raise InputError(f"the XML is nested more than {MAX_DEPTH} deep", "too_large")
    return document


def _heads(plan: Plan, words: list[str], speech_id: str) -> Iterator[dict[str, str]]:
    places = list(_locate(plan.words, words))
    for gesture in plan.gestures:
        if gesture.word is not None and (place := places[gesture.word]) is not None:
            mark = f"{speech_id}:{marks(place)[0]}"
            yield smartbody_head(gesture, plan.words[gesture.word].start, mark)


def _locate(planned: list[Word], words: list[str]) -> Iterator[int | None]:
    """Find each planned word among the marked ones; the planner drops what looks like markup."""
    spellings = [letters(word) for word in words]
    text, ends = "".join(spellings), list(accumulate(map(len, spellings)))
    cursor = 0
    for word in planned:
        spelling = letters(word.text)
        if spelling and (found := text.find(spelling, cursor)) >= 0:
            cursor = found + len(spelling)
            yield bisect_right(ends, found)
        else:
            yield None


def _elements(parent: Document | Element, name: str | None = None) -> list[Element]:
    children = (child for child in parent.childNodes if isinstance(child, Element))
    return [child for child in children if name in (None, child.localName)]
