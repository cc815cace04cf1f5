"""The pieces of speech that a timing message is made of."""

import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from agent_nod_bridge.timings.words import split_words, without_tags

LONGEST_TAG = 300  # characters

_ONE_WORD = re.compile(r"\w+[.,!?]?")
_OPEN_TAG = re.compile(r"(?:\[[^\[\]<>]*|<(?:[/|#\w][^<>]*)?)\Z")


class Fragment(Struct, gc=False):
    """Part of a word, a word or several, with times in seconds. Blank text separates words."""

    text: str
    start: float | None = None
    end: float | None = None
    continues: bool = False  # it extends the fragment before, unless a blank came between
    # Times may start again from 0 here: inside a word, or only with a new one.
    restart: Literal["never", "chunk", "token"] = "never"
    wall_clock: bool = False  # times count from some moment before the utterance
    spare: bool = False  # a sentence, needed only if the engine times no words


SPACE = Fragment(" ")
PROGRESS = Fragment("")  # a step through a message, which may hold no word for a long while
UNTIMED_SPEECH = Fragment("", spare=True)  # audio or visemes: there should be words too


def spread(fragment: Fragment) -> Iterator[Fragment]:
    """Share a fragment's span among its words, by their length."""
    if len(fragment.text) < 2 or _ONE_WORD.fullmatch(fragment.text):
        yield fragment
        return
    words = [word for piece in without_tags(fragment.text).split() for word in split_words(piece)]
    if len(words) < 2:
        yield replace(fragment, text="".join(words))
        return
    start, end = fragment.start, fragment.end
    total, done = sum(map(len, words)) + len(words), 0
    for word in words:
        if start is None or end is None:
            yield Fragment(word, None if done else start)
        else:
            pace = (end - start) / total
            yield Fragment(word, start + pace * done, start + pace * (done + len(word) + 1))
        done += len(word) + 1


class TagFilter:
    """Leaves out the tags that an engine timed in pieces, such as `[clears throat]`."""

    def __init__(self) -> None:
        self.held: list[Fragment] = []  # since a bracket opened
        self._text = ""  # theirs

    def feed(self, fragment: Fragment) -> list[Fragment]:
        if not self.held and "[" not in fragment.text and "<" not in fragment.text:
            return [fragment]
        passed = []
        if self.held:
            text = self._text + " " * (not fragment.continues) + fragment.text
            end = text.find("]" if text[0] == "[" else ">") + 1
            if end and not without_tags(text[:end]).strip():
                self.release()
                return [SPACE, *self.feed(replace(fragment, text=text[end:]))]
            if len(text) <= LONGEST_TAG and _OPEN_TAG.match(text):
                self.held.append(fragment)
                self._text = text
                return []
            passed = self.release()
        opening = _OPEN_TAG.search(fragment.text[-LONGEST_TAG:])
        if not opening:
            return [*passed, fragment]
        before, self._text = fragment.text[: -len(opening[0])], opening[0]
        self.held = [replace(fragment, text=self._text, continues=True) if before else fragment]
        return [*passed, replace(fragment, text=before)] if before else passed

    def release(self) -> list[Fragment]:
        """What was held turns out to be no tag."""
        held, self.held = self.held, []
        return held
