"""Reads plain text, Markdown and SSML, as it arrives, into words and sentence breaks."""

import html

import regex
from markdown_it import MarkdownIt

from agent_nod.text.lexicon import Lexicon
from agent_nod.text.tokens import Token

LONGEST_BREAK = 10.0  # seconds, the most that speech engines allow
BREAK_SECONDS = {"none": 0.0, "x-weak": 0.1, "weak": 0.2, "strong": 0.7, "x-strong": 1.2}

_SSML = (
    "speak|p|s|w|break|emphasis|prosody|say-as|sub|phoneme|voice|audio|mark|bookmark|lang|token"
    r"|lexicon|lookup|meta|metadata|desc|par|seq|media|spell|(?:amazon|mstts|google):[\w-]{1,30}"
)
_ATTRIBUTES = r"\s{1,80}[\w:-]{1,40}\s?=[^<>]{0,500}|\s?/?"
_TAG = rf"<(?P<closing>/?)(?P<tag>(?i:{_SSML}))(?P<attributes>{_ATTRIBUTES})>"
_ASIDE = r"<\?xml[^<>]{0,200}>|<!--[^<>]{0,500}-->"
_BRACKETS = r"\[[^\[\]\n]{0,300}\]"
# Every construct is bounded and can be told from the others by its start, so the answer to
# "is this markup?" is the same however the text is cut, and never waits long.
_MARKUP = regex.compile(
    rf"""{_TAG} | {_ASIDE} | {_BRACKETS}(?=[^(])
    | (?P<entity>&\#?\w{{1,10}};)
    | (?P<markdown> !?{_BRACKETS}\((?:[^()\n]|\([^()\n]{{0,80}}\)){{0,500}}\) | `[^`\n]{{1,300}}`
        | (?P<fence>\*{{1,3}}+|_{{1,3}}+|~~)(?=\S)(?:(?!(?P=fence)).){{1,400}}+(?P=fence)
        | \\[*_\#`] )
    """,
    regex.VERBOSE,
)
_SPECIAL = regex.compile(r"[<\[*_`&~\\\n]|!(?=\[|\Z)")
_UNSPOKEN = regex.compile(rf"{_TAG}|{_BRACKETS}")
_ATTRIBUTE = regex.compile(r"""([\w-]+)\s*=\s*["']\s*([^"']*?)\s*["']""")
_DURATION = regex.compile(r"(\d{1,9}(?:\.\d*)?|\.\d+)\s*(ms|s)")
_BLOCK_MARKER = regex.compile(r"#{1,6}|[-*+•>|]|```\w*|\d{1,2}[.)]")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("strikethrough").disable("autolink")


class MarkupReader:
    """Yields a Token for each piece between spaces, and None where the layout ends a sentence."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._look_up = lexicon.look_up
        self._undecided = ""  # may yet turn out to be markup
        self._word: list[str] = []
        self._word_emphasised = self._bold = self._ssml = self._block = self._wrapped = False
        self._emphasis: list[bool] = []  # one for each open <emphasis>
        self._line_start = True
        self._number: str | None = None  # a list's "1.", unless nothing follows on its line
        self._pause = 0.0
        self._read: list[Token | None] = []

    def feed(self, text: str, *, flush: bool = False) -> list[Token | None]:
        text, position = self._undecided + text, 0
        self._undecided = ""
        while special := _SPECIAL.search(text, position):
            self._add(text[position : special.start()])
            position = self._markup(text, special.start(), flush)
        self._add(text[position:])
        if flush:
            self._end_line()
            self._read.append(None)
        read, self._read = self._read, []
        return read

    def _markup(self, text: str, start: int, flush: bool) -> int:
        """Take what begins at the special character `text[start]`; return where to go on."""
        if text[start] == "\n":
            self._newline()
            return start + 1
        inside_word = text[start] in "_*" and self._word and self._word[-1][-1].isalnum()
        match = None if inside_word else _MARKUP.match(text, start, partial=True)
        if match and match.partial:
            if not flush:
                self._undecided = text[start:]
                return len(text)
            match = _MARKUP.match(text[start:] + "\n")
        if not match:
            self._add(text[start])
            return start + 1
        if match["tag"]:
            self._tag(match["tag"].lower(), bool(match["closing"]), match["attributes"])
        elif match["entity"]:
            self._add(html.unescape(match["entity"]))
        elif match["markdown"]:
            self._markdown(match["markdown"])
        return start + len(match[0])

    def _tag(self, name: str, closing: bool, source: str) -> None:
        self._ssml, self._line_start = True, False
        attributes = dict(_ATTRIBUTE.findall(source.lower()))
        if name == "emphasis" and closing:
            del self._emphasis[-1:]
        elif name == "emphasis" and not source.endswith("/"):
            self._emphasis.append(attributes.get("level") not in ("none", "reduced"))
        elif name == "break" and not closing:
            self._close_word()
            self._pause += min(_break_seconds(attributes), LONGEST_BREAK)
        elif name in ("p", "s", "speak"):
            self._close_word()
            self._read.append(None)

    def _markdown(self, source: str) -> None:
        for child in _MARKDOWN.parseInline(source)[0].children or ():
            if child.tag == "strong":
                self._bold = child.nesting > 0
            elif child.type in ("text", "code_inline"):
                self._add(_UNSPOKEN.sub("", child.content))

    def _newline(self) -> None:
        if self._ssml:  # where line breaks only lay out the XML
            self._close_word()
            return
        self._end_line()
        if self._line_start or self._block:
            self._read.append(None)
        self._line_start, self._block, self._wrapped = True, False, True

    def _end_line(self) -> None:
        self._close_word()
        if self._number:
            self._read.append(Token(self._number, self._look_up(self._number)))
            self._number = None

    def _add(self, text: str) -> None:
        if not text:
            return
        pieces = text.split()
        if text[0].isspace():
            self._close_word()
        if not pieces:
            return
        emphasised = self._bold or (bool(self._emphasis) and self._emphasis[-1])
        unfinished = None if text[-1].isspace() else pieces.pop()
        for piece in pieces:
            if self._word or self._line_start or self._pause or self._number:
                self._grow_word(piece, emphasised)
                self._close_word()
            else:
                self._read.append(Token(piece, self._look_up(piece), emphasised=emphasised))
        if unfinished:
            self._grow_word(unfinished, emphasised)

    def _grow_word(self, piece: str, emphasised: bool) -> None:
        self._word.append(piece)
        self._word_emphasised |= emphasised

    def _close_word(self) -> None:
        if not self._word:
            return
        text, emphasised = "".join(self._word), self._word_emphasised
        self._word, self._word_emphasised, self._number = [], False, None
        if self._line_start:
            marker = _BLOCK_MARKER.fullmatch(text)
            # A line that begins in lower case carries on the one before: the text was wrapped.
            if marker or (self._wrapped and not text[0].islower()):
                self._read.append(None)
            if marker:
                self._block, self._number = True, text if text[0].isdigit() else None
                return
            self._line_start = False
        token = Token(text, self._look_up(text), emphasised=emphasised)
        if token.lexeme.norm:
            token.pause, self._pause = self._pause, 0.0
        self._read.append(token)


def _break_seconds(attributes: dict[str, str]) -> float:
    if duration := _DURATION.fullmatch(attributes.get("time", "")):
        return float(duration[1]) / (1000 if duration[2] == "ms" else 1)
    return BREAK_SECONDS.get(attributes.get("strength", ""), 0.4)
