"""A language that is known from word lists: its data file, and spaCy's stop words."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from agent_nod.languages.language import Opener, Remark, Stance
from agent_nod.languages.lexeme import Closes, Lexeme, clauses
from agent_nod.languages.syllables import count_syllables
from agent_nod.languages.word_lists import WordLists, fold, listed, pattern, phrases, stop_words

FUNCTION_WORD, CONTENT_WORD = -3.0, 1.5  # logits of stress; a second of length adds to the latter
PER_SECOND, BEFORE_MARK = 2.0, 0.5
OPENING = 3  # words, among which a yes or no would stand


class ListedLanguage:
    """With no data file, it knows no yes or no, and keeps still wherever one could stand."""

    def __init__(self, code: str) -> None:
        self._known = code in listed()
        self._lists = lists = listed().get(code, WordLists())
        self._gap = " " * lists.spaced
        self._stop_words = stop_words(code)
        self._titles, self._abbreviations = phrases(lists.titles), phrases(lists.abbreviations)
        self._plain_yes = {phrase.rstrip(".") for phrase in phrases(lists.plain_yes)}
        self._mute_endings = tuple(phrases(lists.mute_endings))

        def either(*words: str) -> str:
            return pattern(*words, spaced=lists.spaced)

        def opening(*words: str) -> re.Pattern[str]:
            start = rf"(?:^|(?<=[,.!?-]{self._gap}))(?:{either(lists.fillers)}{self._gap})?"
            return re.compile(rf"{start}({either(*words)})(?!{self._gap}\?)")

        def anywhere(*words: str) -> re.Pattern[str]:
            return re.compile(f"({either(*words)})")

        self._yes, self._okay = opening(lists.plain_yes, lists.yes), opening(lists.okay)
        self._no, self._courtesy = opening(lists.plain_no, lists.no), anywhere(lists.courtesies)
        self._refusal, self._harmless = anywhere(lists.refusals), anywhere(lists.harmless)
        self._negation = anywhere(lists.negations, lists.refusals, lists.plain_no)
        self._condition = re.compile(f"{either(lists.conditions)}[^,.!?-]*")
        self._regret, self._sombre = anywhere(lists.regrets), anywhere(lists.sombre)
        self._question, self._distress = anywhere(lists.questions), anywhere(lists.distress)

    def normalise(self, core: str, lower: str) -> tuple[str, str]:
        return fold(lower).replace("-", "_"), core

    def is_function_word(self, norm: str) -> bool:
        stop = self._stop_words
        if self._lists.spaced:
            elided = (part in stop or len(part) < 3 for part in re.split("['_]", norm))
            return norm in stop or (norm.islower() and all(elided))
        reached = {0}  # by stop words alone, from the start
        for end in range(1, len(norm) + 1):
            if any(norm[start:end] in stop for start in reached):
                reached.add(end)
        return len(norm) in reached

    def measure(self, word: str) -> tuple[float, float, float]:
        lists = self._lists
        count = count_syllables(word, lists.syllables_per_han)
        count = max(count - word.endswith(self._mute_endings), 1)
        stressed = {"first": 0, "penultimate": max(count - 2, 0), "last": count - 1}[lists.stress]
        return count, count / lists.syllables_a_second, (stressed + 0.55) / count

    def full_stop(self, core: str) -> Closes:
        if (lower := fold(core)) in self._titles:
            return "no"
        initial = core.isupper() and len(core) == 1
        dotted = "." in core and core.replace(".", "").isalpha() and len(core) < 6
        ordinal = self._lists.ordinal_stop and core.isdigit() and len(core) < 3
        return "maybe" if initial or dotted or ordinal or lower in self._abbreviations else "yes"

    def ends_before(self, lexeme: Lexeme, following: str) -> bool:
        first = re.sub(r"^\W+|\W.*", "", following)
        if lexeme.mark == "-":
            return not first.islower()
        # After "3." or "z.B.", a capital may be a name's or a German noun's.
        return first[:1].isupper() and len(first) > 1 and fold(first) in self._stop_words

    def prominence(self, lexemes: Sequence[Lexeme]) -> list[float]:
        return [
            FUNCTION_WORD
            if each.function_word
            else CONTENT_WORD
            + PER_SECOND * each.milliseconds / 1000
            + BEFORE_MARK * bool(each.mark)
            for each in lexemes
        ]

    def read_opener(self, lexemes: Sequence[Lexeme]) -> Opener:
        if self.read_stance(lexemes).yes is None:
            return "no"
        return "yes" if lexemes[-1].norm in self._plain_yes else "maybe"

    def read_stance(self, lexemes: Sequence[Lexeme], opener: Sequence[Lexeme] = ()) -> Stance:
        text, ends = self._spell(lexemes)
        mark, everything = lexemes[-1].mark, frozenset(range(len(lexemes)))
        unmarked = not mark or not self._lists.spaced
        question = mark == "?" or (unmarked and bool(self._question.search(text)))
        if not self._known:
            return Stance(negative=frozenset(range(min(len(lexemes), OPENING))), question=question)

        def word_at(found: re.Match[str] | None) -> int | None:
            return None if found is None else bisect_right(ends, found.start(1))

        negated = [bisect_right(ends, found.start()) for found in self._negation.finditer(text)]
        said = self._condition.sub(_blank, self._harmless.sub(_blank, text))
        yes, regret = self._yes.search(said), self._regret.search(said)
        # Of a question, only what comes before its last clause can answer.
        stated = said[: max(said.rfind(","), said.rfind("-")) + 1] if question else said
        stated = self._regret.sub(_blank, stated)  # which may hold a negation of its own
        no = self._no.search(stated)
        if no and yes and no.start() < yes.start():  # "No, you're right"
            return Stance(negative=everything, question=question)
        no = no or self._refusal.search(stated) or (regret and self._negation.search(stated))
        sombre = bool(self._sombre.search(said))
        if no or regret or sombre:
            return Stance(
                None, word_at(no), None, frozenset(), everything, not no, sombre, question
            )
        answer = None if opener else word_at(yes)
        denied = [bisect_right(ends, found.start()) for found in self._negation.finditer(said)]
        if answer in clauses(lexemes, denied):  # "Of course it isn't"
            answer = None
        agreeing = frozenset(
            at for at in (answer, word_at(self._okay.search(said))) if at is not None
        )
        courtesy = None if agreeing else word_at(self._courtesy.search(said))
        negative = clauses(lexemes, negated) - {answer}
        return Stance(answer, None, courtesy, agreeing, negative, question=question)

    def read_remark(self, lexemes: Sequence[Lexeme]) -> Remark:
        text, mark = self._spell(lexemes)[0], lexemes[-1].mark
        if self._distress.search(text) or self._sombre.search(text):
            return "distress"
        if mark == "?" or self._question.search(text):
            return "question"
        return "unfinished" if self._lists.asks_by_tone and not mark else "statement"

    def _spell(self, lexemes: Sequence[Lexeme]) -> tuple[str, list[int]]:
        """Return the words and marks as one string, and where each word ends in it."""
        gap = self._gap
        words = [f"{each.norm}{gap}{each.mark}" if each.mark else each.norm for each in lexemes]
        return gap.join(words), list(accumulate(len(word) + len(gap) for word in words))


def _blank(found: re.Match[str]) -> str:
    return re.sub(r"\S", "x", found[0])
