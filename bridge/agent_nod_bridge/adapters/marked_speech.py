"""A request's speeches as SmartBody can perform them: one `speech`, with every mark its child.

SmartBody rejects a second `speech`, and does not see a mark inside other SSML.
"""

import re
from collections.abc import Iterator
from xml.dom.minidom import Document, Element, Node, Text

from agent_nod_bridge.bml import SPEECH_ID, marks
from agent_nod_bridge.protocol.errors import InputError

MAX_WORDS = 1_000  # each word's event repeats the words before it, so a reply grows as the square
MAX_REPEATED_CHARACTERS = 2_000_000  # of the tags that are repeated around each word
WHOLE_TAGS = {"audio", "phoneme", "say-as", "sub"}  # these mean something else if they are cut up
WHOLE_ATTRIBUTES = {"contour", "duration"}  # and so does a `prosody` with one of these
BREAK_AFTER = {"speak": None, "s": "medium", "p": "strong"}  # tags that give way to a pause
OPENING = "start", "ready", "stroke_start", "stroke"
CLOSING = "stroke_end", "relax", "end"


class MarkedSpeech:
    """Moves all that `speeches` say into the first, with each word between its marks."""

    def __init__(self, document: Document, speeches: list[Element]) -> None:
        self._document, self.element = document, speeches[0]
        self.id = self.element.getAttribute("id") or SPEECH_ID
        self.texts = [spoken_text(speech) for speech in speeches]
        self.words: list[str] = []
        self._moved: dict[str, str] = {}  # the marks that take the place of `id:point`
        self._own_marks: set[str] = set()
        self._pause: str | None = None  # the strength of one that is due before the next word
        self._repeated = 0
        for number, speech in enumerate(speeches, 1):
            self._add(speech, speech.getAttribute("id") or f"sp{number}", number == len(speeches))
        self.element.setAttribute("id", self.id)
        self.element.setAttribute("type", "application/ssml+xml")

    def retarget(self, time: str) -> str:
        """Return a behaviour's time, such as `sp2:start+0.5`, on the one speech that is left."""
        found = re.fullmatch(r"\s*(.+?)(\s*[+-]\s*[\d.]+)?\s*", time) if len(time) < 300 else None
        point = found and self._moved.get(found[1])
        return f"{self.id}:{point}{found[2] or ''}" if found and point else time

    def _add(self, speech: Element, id: str, is_last: bool) -> None:
        first, children = len(self.words), list(speech.childNodes)
        if speech is self.element:
            for child in children:
                speech.removeChild(child)
        else:
            self.element.appendChild(self._document.createTextNode(" "))
            if self.element.hasAttribute("ref"):  # a recording of the first speech alone
                self.element.removeAttribute("ref")
            if speech.parentNode:
                speech.parentNode.removeChild(speech)
        for child in children:
            self._flatten(child, id, [])
        self._pause = self._pause or BREAK_AFTER["s"]

        points = {point: point for point in (*OPENING, *CLOSING)}
        if first < len(self.words):
            if first:
                points |= dict.fromkeys(OPENING, marks(first)[0])
            if not is_last:
                points |= dict.fromkeys(CLOSING, marks(len(self.words) - 1)[1])
        for word in range(first, len(self.words)):
            points |= zip(marks(word - first), marks(word), strict=True)
        self._moved |= {f"{id}:{point}": mark for point, mark in points.items()}

    def _flatten(self, node: Node, id: str, wrappers: list[Element]) -> None:
        if isinstance(node, Text):
            for run in re.findall(r"\s+|\S+", node.data):
                text = self._document.createTextNode(run)
                self._append(text, wrappers if letters(run) else [])
        elif not isinstance(node, Element):
            return
        elif node.localName == "mark":
            self._add_own_mark(node, id)
        elif node.localName in BREAK_AFTER:
            for name, value in node.attributes.items():
                if name.startswith("xmlns:") or (name, node.localName) == ("xml:lang", "speak"):
                    self.element.setAttribute(name, value)
            for child in list(node.childNodes):
                self._flatten(child, id, wrappers)
            self._pause = BREAK_AFTER[node.localName] or self._pause
        elif _is_whole(node):
            for mark in node.getElementsByTagName("mark"):
                self._add_own_mark(mark, id)
            self._append(node, wrappers)
        else:
            for child in list(node.childNodes):
                self._flatten(child, id, [*wrappers, node])

    def _add_own_mark(self, mark: Element, id: str) -> None:
        if mark.parentNode:
            mark.parentNode.removeChild(mark)
        name = mark.getAttribute("name")
        if not re.fullmatch(r"T\d+", name):  # word marks from an earlier pass would clash with ours
            unique = f"{id}_{name}" if name in self._own_marks else name
            self._own_marks.add(unique)
            self._moved[f"{id}:{name}"] = unique
            self._append_tag("mark", "name", unique)

    def _append(self, node: Element | Text, wrappers: list[Element]) -> None:
        word = spoken_text(node)
        for wrapper in reversed(wrappers):
            copy = wrapper.cloneNode(False)
            assert copy
            self._repeated += len(copy.toxml())
            copy.appendChild(node)
            node = copy
        if self._repeated > MAX_REPEATED_CHARACTERS:
            raise InputError("the speech has too much SSML around its words", "too_large")
        if not letters(word):
            self.element.appendChild(node)
            return
        if len(self.words) == MAX_WORDS:
            raise InputError(f"the speech is over {MAX_WORDS:,} words", "too_large")
        if self._pause and self.words:
            self._append_tag("break", "strength", self._pause)
        before, after = marks(len(self.words))
        self._append_tag("mark", "name", before)
        self.element.appendChild(node)
        self._append_tag("mark", "name", after)
        self.words.append(word)
        self._pause = None

    def _append_tag(self, tag: str, attribute: str, value: str) -> None:
        self.element.appendChild(self._document.createElement(tag)).setAttribute(attribute, value)


def spoken_text(node: Element | Text) -> str:
    """The text under `node`, on one line. The tag in `one<break/>two` counts as a space."""
    runs = (f" {run}" if run[:1].isalnum() else run for run in _text_runs(node))
    return " ".join("".join(runs).split())


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, text))


def _is_whole(element: Element) -> bool:
    timed = not WHOLE_ATTRIBUTES.isdisjoint(element.attributes.keys())
    return timed or element.localName in WHOLE_TAGS or not element.childNodes


def _text_runs(node: Node) -> Iterator[str]:
    if isinstance(node, Text):
        yield node.data
    for child in node.childNodes:
        yield from _text_runs(child)
