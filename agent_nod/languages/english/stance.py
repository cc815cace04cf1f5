"""Whether a sentence agrees, refuses or merely holds a negation.

The grammar reads a sentence as one string, "i can not do that , sorry .", with contractions
spelt out. Negations that refuse nothing are blanked out first; what is left decides.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple

from agent_nod.languages.lexeme import CACHED_WORDS, Lexeme

YES_REACH = 8  # a refusal within this many words turns a yes into its preface: "Yeah, no."


class Stance(NamedTuple):
    """Each value is an index of the sentence's words."""

    yes: int | None = None  # a clear yes
    refusal: int | None = None
    agreeing: frozenset[int] = frozenset()  # where a nod would mean "yes" or "okay"
    negative: frozenset[int] = frozenset()  # where a nod would contradict the words


_NEUTRAL = Stance()


def _any(words: str) -> str:
    """Join alternatives that are separated by spaces; a + stands for a space inside one."""
    return "(?:" + "|".join(words.split()).replace("+", " ") + r")\b"


def _either(*patterns: str) -> re.Pattern[str]:
    """Try the patterns in order, where a word or a mark begins."""
    return re.compile(rf"(?<!\S)(?:{'|'.join(patterns)})")


_ADVERB = (
    r"(?:\w+ly\b|" + _any("just quite so too very even ever still also rather much most") + ")"
)
_AUXILIARY = _any("am is are was were do does did have has had can could will would shall should")
_PRONOUN = _any("i we you he she it they that this there")
_FILLER = _any("oh ah uh um er well so and but now hmm mm then")
_ADDRESS = _any("sir ma'am madam please thanks thank+you")
_START = rf"(?:^|(?<=[,.!?-] )|(?<=\bbut ))(?:{_FILLER} )*"  # of a clause
_END = r"(?= [,.!-]|$)"  # of a clause that asks nothing
_NOT = _any("not never")
_NEGATION = _any("no not never nope nah none nothing nobody nowhere neither nor")

# Negating something unwelcome reassures: "no problem", "don't worry", "not bad at all".
_UNWELCOME_THING = _any(
    """problems? probs? worry worries troubles? bother issues? doubts? question rush hurry pressure
    sweat biggie big+deal harm offen[cs]e charges? fees? costs? need stress fear wonder matter
    kidding joke surprises? objections? complaints? regrets? apolog(?:y|ies) stranger shortage
    secret mistake limits? obligation strings hassle hard+feelings shame risk catch
    pun exaggeration slouch stopping accident coincidence (?:small|mean)+feat"""
)
_UNWELCOME_ACT = _any(
    """worry fret panic fear hesitate forget mind bad wrong regret disagree deny disappoint(?:ed)?
    miss beat resist afraid shy mention apologi[sz]e sweat hurt impossible uncommon unusual shabby
    kidding complain argue refuse say+no help+but stop+(?=\\w*ing)\\w* fail alone"""
)
_BETWEEN = rf"(?:(?:{_ADVERB}|{_any('you be to need have go half that at+all')}) ){{0,3}}"
_QUALIFIER = rf"(?:{_any('extra additional further real such major big hidden more')} ){{0,2}}"
_HARMLESS = _either(
    rf"\b(?:no|{_NOT} {_BETWEEN}(?:an?|any|the)) {_QUALIFIER}{_UNWELCOME_THING}",
    rf"\b(?:{_NOT}|nothing) {_BETWEEN}{_UNWELCOME_ACT}",
    # So does denying that anything could be better: "I couldn't agree more."
    rf"\b(?:could|can) {_NOT} (?:have )?{_any('agree ask love like said put')} "
    r"(?:\w+ ){0,3}(?:more|better)\b",
    rf"\b(?:could|can) {_NOT} {_any('thank recommend praise stress emphasi[sz]e get')} "
    r"(?:\w+ ){0,3}enough\b",
    rf"\b(?:could|can) {_NOT} be (?:more|better|\w+ier)\b",
    r"\b(?:never been|nothing|no) (?:better|\w+ier)\b|\bno \w+ like\b|\bnothing like\b",
    rf"\bcan not wait(?= to\b| for\b| until\b|{_END})",
    r"\b(?:not see |no reason )?why (?:\w+ )?not\b|\bnot see an? (?:problem|reason)\b",
    # A condition or a question asserts nothing.
    rf"\b{_any('if unless whether in+case when whenever as+long+as')}[^,.!?-]{{0,60}}?"
    rf"(?<! but)(?<! but i)(?<! but we) {_NEGATION}",
    rf"{_START}(?:(?:what|why|how|where) )?{_AUXILIARY} (?:not )?{_PRONOUN}[^,.!?]*(?=\?)",
    rf"{_START}(?:is|are|do|does|will|would) not (?:you|we|it|they)\b",
    r"\bnot (?:all|every) (?!right)\w",  # which grants that some are
    rf"\b(?:or|yes and) (?:a )?{_NEGATION}|, no(?= \?)",
    r"\b"
    + _any(
        """not+only not+just not+least not+to+mention no+(?:less|fewer|sooner|later)
                no+more+than in+no+time no+end second+to+none bar+none none+other nothing+but
                nothing+short like+no+other never+too+late than+never no+for+an+answer oh+no
                look+no+further say+no+more not+at+all+bad you+never+know"""
    ),
)

_VERDICT = _any(
    """possible available allowed permitted able right correct true acceptable supported offered
    valid work happen happening going+to option an+option the+case a+chance on+(?:the|our)+menu"""
)
_REFUSAL = _either(
    # The word "no" as an answer.
    rf"\b(?P<answer>nope|nah|uh_uh|nuh_uh|mm_mm|no(?= [,.!-]|$| (?:{_PRONOUN}|{_ADDRESS}"
    rf"|{_FILLER}|{_any('no not chance can+do deal dice sorry the')}"
    rf"|way(?:{_END}| {_PRONOUN}| in\b| am\b))))\b",
    r"\b(?:by|under|on|in) (?P<means>no) (?:means|circumstances?|account|way)\b",
    # Or as a ban: "No refunds.", "Absolutely no sugar."
    rf"{_START}(?:{_ADVERB} (?P<firm>no) |(?P<ban>no) \w+(?:s|ing){_END})",
    # A clause that is little but its negation: "Absolutely not.", "Not today."
    rf"\b(?P<bare>{_NOT}){_END}|{_START}(?:{_ADVERB} |of course )*(?P<first>{_NOT})",
    # The speaker, the listener or the matter at hand is the subject.
    rf"\b(?:i|we|you|it|that|this|there|those|these|let us) (?:(?!who|which)\w+ ){{0,4}}?"
    rf"(?P<said>{_NOT}|no(?! one)|nothing|none)\b",
    r"\b(?:can|will) (?P<unable>not)\b",
    rf"{_START}(?:please |{_ADVERB} )*{_AUXILIARY} (?P<subjectless>not)\b",
    rf"\b(?P<verdict>{_NOT}|no longer|none|neither) (?:\w+ ){{0,4}}?{_VERDICT}",
    # Or it negates the main verb of a sentence that has hardly begun.
    rf"^(?:(?!that |who |which )\w+ ){{1,6}}{_AUXILIARY} (?P<main>{_NOT}|no longer)",
    r"^(?P<nothing>nothing) doing\b",
    # A refusal needs no negation.
    rf"\b(?:i|we) (?:(?:{_ADVERB}|{_any('must have to will would am going do')}) )*"
    rf"(?P<verb>{_any('refuse decline disagree reject object doubt oppose beg+to+differ')}"
    rf"|pass(?= on\b|{_END}))",
    rf"\b(?:am|is|are|was|were|be|been) (?:{_ADVERB} |all )*(?P<state>"
    + _any(
        """unable impossible unavailable unacceptable incorrect untrue sold+out forbidden
                prohibited mistaken denied declined out+of+(?:the+question|stock)"""
    )
    + rf"|(?:wrong|false){_END})",
    rf"^(?:{_ADVERB} )*(?P<alone>"
    rf"{_any('negative wrong incorrect false impossible hardly denied forget+it')}){_END}",
)
_REGRET = re.compile(rf"\b{_any('sorry unfortunately sadly regrettably afraid apologi[sz]e')}")
_NEGATED = re.compile(rf"\b(?:\w+ ){{0,3}}?(?P<word>{_NEGATION})(?: \w+){{0,8}}")

_YES_WORD = _any("yes yeah yea yep yup aye")
_YES_PHRASE = _any(
    """sure(?:+thing)? absolutely certainly definitely exactly indeed correct agreed precisely
    totally gladly affirmative uh_huh (?<=of+)course (?<=you+)bet (?<=by+all+)means"""
)
_YES = _either(
    rf"{_START}(?:(?:okay|right) )?(?P<word>{_YES_WORD})(?! \?| or\b| and no\b)",
    rf"{_START}(?:most |for |of |you |by all )?(?P<phrase>{_YES_PHRASE})"
    rf"(?={_END}| {_ADDRESS}| {_YES_WORD}| (?:i|we|you) (?:can|will|do|may)\b)",
    rf"{_START}(?:the answer is|that is a|i would say) (?P<answer>yes){_END}",
    rf"{_START}(?:i|we) (?:{_ADVERB} |do |would )*(?P<verb>agree|concur)\b(?![^,.!]*\?)",
    r"\bcould not (?P<more>agree) (?:with \w+ )?more\b",
    rf"{_START}(?:that|this|you) (?:is|are) (?:{_ADVERB} )*"
    rf"(?P<right>right|correct|true){_END}",
)
_ACKNOWLEDGING = frozenset(
    """okay right alright mm_hmm mm hmm great good perfect fine awesome excellent wonderful
    cool true thanks got sounds yes yeah yea yep yup sure uh_huh exactly absolutely""".split()
)
# Most sentences hold none of these words, and skip the grammar.
_NEGATIVE_CUE = re.compile(
    rf"\b(?:{_NEGATION}|"
    + _any(
        """n?uh_uh mm_mm refuse decline disagree reject object doubt oppose differ pass unable
        impossible unavailable unacceptable incorrect untrue sold forbidden prohibited mistaken
        denied declined question stock wrong false negative hardly forget"""
    )
    + f"|{_REGRET.pattern})"
)
_YES_CUE = re.compile(
    rf"\b(?:{_YES_WORD}|{_YES_PHRASE}|{_any('course bet means agree concur right true')})"
)
_PREFACES = _ACKNOWLEDGING | frozenset("oh ah uh um well so all very".split())
_NEGATION_WORD = re.compile(rf"\b{_NEGATION}")


@lru_cache(CACHED_WORDS)
def _cue(norm: str) -> str:
    if _NEGATIVE_CUE.search(norm):
        return "negative"
    return "yes" if _YES_CUE.search(norm) else "okay" * (norm in _ACKNOWLEDGING)


def read_stance(lexemes: Sequence[Lexeme]) -> Stance:
    cues = {_cue(lexeme.norm) for lexeme in lexemes}
    if not any(cues):
        return _NEUTRAL
    agreeing = frozenset(_acknowledgements(lexemes))
    negative, positive = "negative" in cues, "yes" in cues
    if not negative and not positive:
        return Stance(agreeing=agreeing)
    words = [f"{each.norm} {each.mark}" if each.mark else each.norm for each in lexemes]
    text = " ".join(words)
    offsets = list(accumulate([len(word) + 1 for word in words]))

    def word_at(match: re.Match[str] | None) -> int | None:
        if not match:
            return None
        assert match.lastgroup
        return bisect_right(offsets, match.start(match.lastgroup))

    yes = word_at(_YES.search(text)) if positive else None
    if yes is not None:
        agreeing |= {yes}
    if not negative:
        return Stance(yes, None, agreeing)

    text = " ".join("x" * len(w) if _is_name(lexemes, i) else w for i, w in enumerate(words))
    text = _HARMLESS.sub(lambda match: re.sub(r"\w", "x", match[0]), text)
    regret, refusal = _REGRET.search(text), word_at(_REFUSAL.search(text))
    negated = list(_NEGATED.finditer(text))
    if refusal is None and regret and negated:  # "Sorry, the kitchen has no eggs."
        refusal = word_at(negated[0])
    if refusal is not None and yes is not None and refusal - yes <= YES_REACH:
        yes = None
    if refusal is not None or regret:
        return Stance(yes, refusal, agreeing, frozenset(range(len(words))))
    spans = [(bisect_right(offsets, m.start()), bisect_right(offsets, m.end())) for m in negated]
    denied = frozenset(index for first, last in spans for index in range(first, last + 1))
    return Stance(yes, None, agreeing, denied)


def _acknowledgements(lexemes: Sequence[Lexeme]) -> list[int]:
    """Find each "okay" or "great" that opens a clause."""
    return [
        index
        for index, lexeme in enumerate(lexemes)
        if lexeme.norm in _ACKNOWLEDGING
        and lexeme.mark != "?"
        and (index == 0 or lexemes[index - 1].mark or lexemes[index - 1].norm in _PREFACES)
    ]


def _is_name(lexemes: Sequence[Lexeme], index: int) -> bool:
    """Whether a word is a negation in a title, like "No Time to Die" or "Dr. No"."""
    word = lexemes[index]
    if not word.capital or not _NEGATION_WORD.search(word.norm):
        return False
    if index and lexemes[index - 1].letters in ("dr", "mr"):
        return True
    following = list(takewhile(lambda each: each.capital, lexemes[index + 1 : index + 3]))
    if word.mark or not following:
        return False
    # "No Way" and "No Thank You" are answers; "No Way Home" is not.
    rest = " ".join(each.norm for each in following)
    return not re.fullmatch(r"(?:i|we) .*|way|thanks|thank you|sir|can do", rest)
