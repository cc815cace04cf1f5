"""The tags of SSML, HTML, voices and language models, by what each does to speech."""

from typing import NamedTuple

import regex

from agent_nod.text.markup.actions import is_sound

LONGEST_BREAK = 10.0  # seconds, the most that speech engines allow
BREAK_SECONDS = {"none": 0.0, "x-weak": 0.1, "weak": 0.2, "strong": 0.7, "x-strong": 1.2}

# Their content is silent, to the end of the utterance if they are never closed.
REASONING = frozenset(
    """think thinking thought thoughts reasoning reflection analysis scratchpad inner_monologue
    internal_monologue tool_call tool_calls tool_use tool_code tool_response tool_result
    function_call function_calls""".split()
)
# Their content is silent only if they are closed, since prose may mention a <title>.
UNSHOWN = frozenset("script style head title template svg desc metadata".split())
BLOCKS = frozenset(
    """speak p s html body main section article header footer nav aside div blockquote pre hr ul ol
    li dl dt dd table tr caption h1 h2 h3 h4 h5 h6 details summary figure figcaption answer
    response output final""".split()
)
BOLD = frozenset(["b", "strong"])
# These may stand inside a word. Any other tag parts the words on either side.
INLINE = BOLD | frozenset(
    """a abbr cite code del em font i ins kbd mark q small span sub sup u wbr bookmark emphasis
    phoneme prosody say-as spell lang""".split()
)
# Inside these, line breaks only lay out the XML.
FLOWING = frozenset("speak p s voice prosody".split())
SSML = FLOWING | frozenset("break emphasis say-as sub phoneme w token lang spell".split())
_KNOWN = REASONING | UNSHOWN | BLOCKS | INLINE | SSML | frozenset("br td th img audio".split())

# Models' own tokens that open hidden text, and those that close it.
HIDING_TOKENS = {
    "[THINK]": r"\[/think\]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": r"<\|end_of_thought\|>",
    "<|START_THINKING|>": r"<\|end_thinking\|>",
    "<|channel>": r"<channel\|>",
    # Harmony: the role, and every channel but the final one.
    "<|start|>": r"(?:assistant|final)<\|message\|>",
    "<|channel|>": r"final<\|message\|>",
}

_ATTRIBUTE = regex.compile(r"""([\w-]+)\s*=\s*["']?\s*([^"'\s/]*)""")
_TIME = regex.compile(r"""time\s*=\s*["']?\s*(\d{1,9}(?:\.\d*)?|\.\d+)\s*(ms|s)""")
_FLAG = r"\s+(?:open|controls|hidden|checked|disabled|selected|autoplay|loop)"
_ATTRIBUTES = regex.compile(rf"(?:{_FLAG})*+(?:$|\s+[\w:-]+\s*=)")
_DIRECTION = regex.compile(r"=\S+|(?: [a-z\d.]+){0,2}")  # <speed=1.2>, <deep voice>


class MarkupTag(NamedTuple):
    name: str  # as written
    attributes: str
    closing: bool

    @property
    def opening(self) -> bool:
        return not (self.closing or self.attributes.endswith("/"))

    def is_markup(self, *, inside_word: bool, inside_clause: bool) -> bool:
        """Not so `a<b and c>d`, `vector<int>` or `press <Enter>`."""
        name, rest = self.name, self.attributes.rstrip()
        if not self.opening or is_sound(name + rest):
            return True
        if _ATTRIBUTES.match(rest) and (rest or name.lower() in _KNOWN or ":" in name):
            return True
        wordlike = len(name) > 2 and not (name.istitle() and inside_clause)
        return wordlike and not inside_word and bool(_DIRECTION.fullmatch(rest))

    def attribute(self, name: str) -> str:
        return str(dict(_ATTRIBUTE.findall(self.attributes.lower())).get(name, ""))

    def break_seconds(self) -> float:
        if time := _TIME.search(self.attributes.lower()):
            return min(float(time[1]) / (1000 if time[2] == "ms" else 1), LONGEST_BREAK)
        return BREAK_SECONDS.get(self.attribute("strength"), 0.4)
