"""A `vrExpress` request's XML, rewritten as the `vrSpeak` that a realiser performs.

This uses a DOM because SmartBody matches prefixed names such as `sbm:event` by their spelling,
which ElementTree does not keep.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate
from xml.dom.minidom import Document, Element, Node, Text
from xml.parsers.expat import ExpatError

from defusedxml import DefusedXmlException
from defusedxml.expatbuilder import parseString

from agent_nod_bridge.bml import marks, smartbody_head
from agent_nod_bridge.protocol.errors import InputError
from agent_nod_bridge.protocol.plan import Plan, Word

SMARTBODY_NAMESPACE = "http://ict.usc.edu"
MAX_XML_CHARACTERS = 200_000
MAX_DEPTH = 32
MAX_WORDS = 1_000  # each word's event repeats the words before it, so a reply grows as the square
TEXT_ONLY_TAGS = {"phoneme", "say-as", "sub"}  # SSML allows no mark inside these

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
    speeches = [(bml, each) for bml in _elements(act, "bml") for each in _elements(bml, "speech")]
    writer = _Writer(document)
    for number, (bml, speech) in enumerate(speeches, 1):
        speech_id = speech.getAttribute("id") or f"sp{number}"
        speech.setAttribute("id", speech_id)
        speech.setAttribute("type", "application/ssml+xml")
        words, text = writer.mark_words(speech), _spoken_text(speech)
        for index in range(len(words)):
            mark, so_far = marks(index)[1], " ".join(words[: index + 1])
            writer.event(bml, f"vrAgentSpeech partial {id} {mark} {so_far} ", speech_id, mark)
        for head in _heads(plan(text), words, speech_id):
            bml.appendChild(writer.element("head", head))
        if number == len(speeches):
            text = " ".join(_spoken_text(each) for _, each in speeches)
            writer.event(bml, f"vrSpoke {agent} {addressee} {id} {text}", speech_id, "relax")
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


class _Writer:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._words_left = MAX_WORDS

    def element(self, tag: str, attributes: dict[str, str]) -> Element:
        element = self._document.createElement(tag)
        for name, value in attributes.items():
            element.setAttribute(name, value)
        return element

    def event(self, bml: Element, message: str, speech_id: str, mark: str) -> None:
        event = {"message": message, "stroke": f"{speech_id}:{mark}"}
        bml.appendChild(self.element("sbm:event", event | {"xmlns:sbm": SMARTBODY_NAMESPACE}))

    def mark_words(self, parent: Element, words: list[str] | None = None) -> list[str]:
        """Put each word under `parent` between its marks, keeping other SSML; return the words."""
        words = [] if words is None else words
        children = list(parent.childNodes)
        for child in children:
            parent.removeChild(child)
        for node in (part for child in children for part in self._split(child)):
            if isinstance(node, Element) and node.localName not in TEXT_ONLY_TAGS:
                # Word marks from an earlier pass would clash with ours.
                if node.localName != "mark" or not re.fullmatch(r"T\d+", node.getAttribute("name")):
                    self.mark_words(parent.appendChild(node), words)
            elif _letters(word := _spoken_text(node)):
                self._count_word()
                before, after = (self.element("mark", {"name": m}) for m in marks(len(words)))
                for each in (before, node, after):
                    parent.appendChild(each)
                words.append(word)
            else:
                parent.appendChild(node)
        return words

    def _split(self, node: Node) -> list[Element | Text]:
        if isinstance(node, Text):
            return [self._document.createTextNode(run) for run in re.findall(r"\s+|\S+", node.data)]
        return [node] if isinstance(node, Element) else []

    def _count_word(self) -> None:
        self._words_left -= 1
        if self._words_left < 0:
            raise InputError(f"the speech is over {MAX_WORDS:,} words", "too_large")


def _heads(plan: Plan, words: list[str], speech_id: str) -> Iterator[dict[str, str]]:
    places = list(_locate(plan.words, words))
    for gesture in plan.gestures:
        if gesture.word is not None and (place := places[gesture.word]) is not None:
            mark = f"{speech_id}:{marks(place)[0]}"
            yield smartbody_head(gesture, plan.words[gesture.word].start, mark)


def _locate(planned: list[Word], words: list[str]) -> Iterator[int | None]:
    """Find each planned word among the marked ones; the planner drops what looks like markup."""
    spellings = [_letters(word) for word in words]
    text, ends = "".join(spellings), list(accumulate(map(len, spellings)))
    cursor = 0
    for word in planned:
        spelling = _letters(word.text)
        if spelling and (found := text.find(spelling, cursor)) >= 0:
            cursor = found + len(spelling)
            yield bisect_right(ends, found)
        else:
            yield None


def _spoken_text(node: Element | Text) -> str:
    """The text under `node`, on one line. The tag in `one<break/>two` counts as a space."""
    runs = (f" {run}" if run[:1].isalnum() else run for run in _text_runs(node))
    return " ".join("".join(runs).split())


def _text_runs(node: Node) -> Iterator[str]:
    if isinstance(node, Text):
        yield node.data
    for child in node.childNodes:
        yield from _text_runs(child)


def _elements(parent: Document | Element, name: str | None = None) -> list[Element]:
    children = (child for child in parent.childNodes if isinstance(child, Element))
    return [child for child in children if name in (None, child.localName)]


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))
