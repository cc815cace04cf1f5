"""Reads plain text, Markdown, SSML and HTML, as it arrives, and passes on what is spoken."""

import html
from dataclasses import dataclass

import regex
from markdown_it import MarkdownIt

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.markup import tags
from agent_nod.text.markup.actions import is_action, is_direction, is_noise
from agent_nod.text.markup.layout import Layout
from agent_nod.text.markup.tags import MarkupTag
from agent_nod.text.tokens import Direction, Token
from agent_nod_bridge.timings.words import is_stage_tag

LONGEST_MARKUP = 2000  # characters of one tag or link
MOST_UNCLOSED = 8  # kinds of tag; for each, the text after it is read once more
LONGEST_CLOSER = 64  # characters of the tag that ends hidden text

# Every construct is bounded and can be told from the others by its start, so the answer to
# "is this markup?" is the same however the text is cut, and never waits long.
_SPECIAL = regex.compile(r"[<\[(*_`&~\\\n◁【。！？，、；]|!(?=\[|\Z)")
_ANGLED = regex.compile(
    r"""<(?P<closing>/?)(?P<name>[A-Za-z][\w:-]{0,40}+)
        (?P<attributes>[\s=](?:="[^"<]*+"|(?!=")[^<>])*+|/?)>
    | (?P<comment><!--) | <\#(?P<pause>\d{1,2}(?:\.\d{1,3})?)\#>
    | <[|\uff5c][^\s<>]{1,60}> | <(?:\?xml|!(?i:doctype))[^<>]{0,200}> | ◁/?think▷""",
    regex.VERBOSE,
)
_LABEL = r"\[(?P<label>[^\[\]\n]{0,300}+)\]"
_BRACKETED = regex.compile(rf"{_LABEL}|\[{_LABEL}\]|【\d[^【】\n]{{0,80}}】")
_INDEX = regex.compile(r"id|idx|index|key|name|value|row|col|start|end|str|int|[a-z]+_id")
_LINK = regex.compile(rf"!?{_LABEL}\((?:[^()\n]|\([^()\n]{{0,80}}\)){{0,500}}+\)")
_PARENTHESISED = regex.compile(r"\((?P<label>[A-Za-z -]{3,30}+)\)")
_ENTITY = regex.compile(r"&\#?\w{1,10};")
_INLINE = regex.compile(
    r"""`(?P<code>[^`\n]{1,300})` | \\[*_\#`]
    | (?P<fence>\*{1,3}+|_{1,3}+|~~)(?=\S)(?P<inner>(?:(?!(?P=fence)).){1,400}+)(?P=fence)""",
    regex.VERBOSE,
)
_NEXT = regex.compile(r"[ \t\r]{0,8}+(?P<character>.)", regex.DOTALL)
_DIRECTIONS: dict[str, Direction] = {"nod": "nod", "shake": "shake", "still": "still"}
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable("autolink")

Match = regex.Match[str]


class _UndecidedError(Exception):
    """What this is depends on text that is still to come."""


@dataclass
class _Hidden:
    closer: str  # a pattern
    kept: list[str] | None = None  # to be spoken after all, if it is never closed


class MarkupReader:
    """Yields a Token for each word, and None where the layout ends a sentence."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._layout = Layout(lexicon)
        self._undecided = ""  # may yet turn out to be markup
        self._complete = False  # no more text will come to decide it
        self._hidden: _Hidden | None = None
        self._never_closed: set[str] = set()
        self._emphasis: list[bool] = []  # one for each open <emphasis>
        self._bold = self._in_markdown = False
        self._flowing = 0  # how many open tags make line breaks mere layout

    def feed(self, text: str, *, flush: bool = False) -> list[Token | None]:
        self._complete = flush
        self._undecided = self._read(self._undecided + text)
        if flush:
            while self._hidden and self._hidden.kept is not None:
                hidden, kept, self._hidden = self._hidden, self._hidden.kept, None
                self._never_closed.add(hidden.closer)
                self._undecided = self._read("".join(kept) + self._undecided)
            self._never_closed.clear()
            self._layout.end_sentence()
        return self._layout.take()

    def _read(self, text: str) -> str:
        """Read as much as can be decided, and return the rest."""
        position = 0
        while True:
            if hidden := self._hidden:
                if not (closer := regex.search(f"(?i){hidden.closer}", text, pos=position)):
                    rest = max(position, len(text) - LONGEST_CLOSER)
                    if hidden.kept is not None:
                        hidden.kept.append(text[position:rest])
                    return text[rest:]
                self._hidden, position = None, closer.end()
            if not (special := _SPECIAL.search(text, position)):
                self._layout.add(text[position:])
                return ""
            start = special.start()
            self._layout.add(text[position:start])
            try:
                end = self._markup(text, start)
            except _UndecidedError:
                return text[start:]
            if end is None:
                self._layout.add(text[start])
            position = end or start + 1

    def _markup(self, text: str, start: int) -> int | None:
        """Take the markup that begins at `text[start]`, if any does; return where it ends."""
        character, layout = text[start], self._layout
        if character == "\n":
            if layout.line_start:
                self._set_bold(False)  # a <b> that was never closed
            layout.new_line(soft=self._flowing > 0)
            return start + 1
        if character in "。！？，、；":
            layout.add(character)
            layout.part_words()
            return start + 1
        if character in "<◁":
            return self._angled(self._match(_ANGLED, text, start))
        if character in "![【":
            if not self._in_markdown and (link := self._match(_LINK, text, start)):
                return self._markdown(link)
            return self._bracketed(self._match(_BRACKETED, text, start))
        if character == "(":
            aside = self._match(_PARENTHESISED, text, start)
            if aside and is_direction(aside["label"], layout.last_word):
                return self._silence(aside)
        elif character == "&":
            if entity := self._match(_ENTITY, text, start):
                layout.add(html.unescape(entity[0]))
                return entity.end()
        elif not (self._in_markdown or (character in "_*" and layout.last_character.isalnum())):
            return self._inline(self._match(_INLINE, text, start), text)
        return None

    def _match(self, pattern: regex.Pattern[str], text: str, start: int) -> Match | None:
        end = start + LONGEST_MARKUP
        may_grow = len(text) < end and not (self._complete or self._in_markdown)
        match = pattern.match(text, start, end, partial=may_grow)
        if match and match.partial:
            raise _UndecidedError
        return match

    def _silence(self, match: Match) -> int:
        if closer := tags.HIDING_TOKENS.get(match[0]):
            self._hidden = _Hidden(closer)
        self._layout.part_words()
        return match.end()

    def _hide_if_closed(self, closer: str) -> None:
        if closer not in self._never_closed and len(self._never_closed) < MOST_UNCLOSED:
            self._hidden = _Hidden(closer, [])

    def _bracketed(self, match: Match | None) -> int | None:
        if not match:
            return None
        label = match["label"]
        if label and self._layout.last_character.isalnum() and _INDEX.fullmatch(label):
            return None
        if label and (direction := _DIRECTIONS.get(label.strip().lower())):
            self._layout.direct(direction)
        checkbox = label in ("x", "X", " ") and self._layout.line_start
        return self._silence(match) if label is None or checkbox or is_stage_tag(label) else None

    def _angled(self, match: Match | None) -> int | None:
        if not match:
            return None
        if match["comment"]:
            self._hide_if_closed("-->")
        elif match["pause"]:
            self._layout.end_word()
            self._layout.pause += min(float(match["pause"]), tags.LONGEST_BREAK)
        elif not match["name"]:
            return self._silence(match)
        else:
            tag = MarkupTag(match["name"], match["attributes"], bool(match["closing"]))
            word, clause = self._layout.last_character, self._layout.last_word[-1:]
            if not tag.is_markup(inside_word=word.isalnum(), inside_clause=clause.isalnum()):
                return None
            self._tag(tag)
        return match.end()

    def _tag(self, tag: MarkupTag) -> None:
        name, layout = tag.name.lower(), self._layout
        if name in tags.BLOCKS:
            layout.end_sentence()
        elif name not in tags.INLINE:
            layout.part_words()
        if name in tags.SSML and not tag.closing:
            layout.line_start = False
        if name in tags.FLOWING:
            self._flowing = max(self._flowing + tag.opening - tag.closing, 0)
        elif name == "br":
            layout.new_line()
        elif name == "break" and not tag.closing:
            layout.end_word()
            layout.pause += tag.break_seconds()
        elif name in tags.BOLD:
            self._set_bold(tag.opening)
        elif name == "emphasis":
            if tag.opening:
                self._emphasis.append(tag.attribute("level") not in ("none", "reduced"))
            elif tag.closing:
                del self._emphasis[-1:]
            self._set_bold(self._bold)
        elif tag.opening and name.rpartition(":")[2] in tags.REASONING:
            self._hide_element(name, mentioned=layout.last_word.lower() in ("a", "an", "the"))
        elif tag.opening and name in tags.UNSHOWN:
            self._hide_element(name, mentioned=True)

    def _hide_element(self, name: str, *, mentioned: bool) -> None:
        """A tag that may only be `mentioned` in prose hides nothing unless it is closed."""
        closer = rf"</{name}\s{{0,8}}>"
        if mentioned:
            self._hide_if_closed(closer)
        else:
            self._hidden = _Hidden(closer)

    def _set_bold(self, bold: bool) -> None:
        self._bold = bold
        self._layout.emphasised = bold or self._emphasis[-1:] == [True]

    def _inline(self, match: Match | None, text: str) -> int | None:
        if not match:
            return None
        if match["code"]:  # a tag in code is talked about, by its name
            self._layout.add(regex.sub(r"</?(\w[^<>]*?)/?>", r" \1", match["code"]))
            return match.end()
        inner = match["inner"]
        if match["fence"] in ("*", "_") or (inner and inner.islower() and is_noise(inner)):
            following = self._match(_NEXT, text, match.end())
            after = following["character"] if following else "\n"
            if is_action(inner, self._layout.last_word, after):
                return self._silence(match)
        return self._markdown(match)

    def _markdown(self, match: Match) -> int:
        self._in_markdown = True  # its text is read once more, for tags and entities
        for child in _MARKDOWN.parseInline(match[0].replace("&", "&amp;"))[0].children or ():
            if child.tag == "strong":
                self._set_bold(child.nesting > 0)
            elif child.type in ("text", "code_inline"):
                unread = self._read(child.content)
                if self._hidden and self._hidden.kept is not None:
                    self._hidden.kept.append(unread)
        self._in_markdown = False
        return match.end()
