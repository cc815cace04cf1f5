"""Turns the classifier's view of a sentence into the words where the head may and may not move."""

from collections.abc import Sequence

from agent_nod.languages.english.classifier import NEGATIONS, Classifier, scope_after
from agent_nod.languages.language import Opener, Remark, Stance
from agent_nod.languages.lexeme import Lexeme

# How likely a reading must be. Staying still takes less than saying yes or no.
SURE = 0.55
SURE_AFTER_YES = 0.8  # of a refusal that takes an opening yes back
WARY = 0.45
SURE_IF_IMPLIED = 0.8  # of an answer that has none of the words below
DOUBTFUL = 0.2

FOREIGN_WORDS = 4  # unknown ones that, if they are a third of a sentence, show it is not English
BEFORE_NEGATION, AFTER_NEGATION = 3, 8  # words of its clause that get no nod

# The classifier decides whether there is a gesture, and these say which word carries it.
_YES = frozenset("yes yeah yea yep yup aye uh_huh".split())
_AFFIRMING = _YES | frozenset(
    """sure course bet means absolutely certainly definitely exactly indeed precisely totally
    gladly naturally affirmative agree agreed correct right true""".split()
)
_ACKNOWLEDGING = _YES | frozenset(
    """okay right alright mm_hmm mm hmm great good perfect fine awesome excellent wonderful cool
    true got sounds sure exactly absolutely""".split()
)
_ASSENTING = _AFFIRMING | _ACKNOWLEDGING
_PREFACES = _ACKNOWLEDGING | frozenset("oh ah uh um well so all very".split())
_REFUSING = NEGATIONS | frozenset(
    """no nope nah uh_uh negative refuse decline declined denied rejected disagree object doubt
    unable unavailable impossible forbidden prohibited failed unsuccessful error expired wrong
    mistaken incorrect false opposite contrary out""".split()
)
_COURTEOUS = frozenset("thanks thank hello hi hey welcome goodbye bye".split())
# A speaker who stops on one of these has more to say.
_DANGLING = frozenset(
    """a an the my your our their i to of for with and but or because if than uh um gonna
    wanna""".split()
) | {"i am", "i will", "i would", "i have", "going to"}


def read_stance(
    classifier: Classifier, lexemes: Sequence[Lexeme], opener: Sequence[Lexeme]
) -> Stance:
    sentence, mark = [*opener, *lexemes], lexemes[-1].mark
    yes, okay, no, reserved, sombre, courtesy, _ = classifier.stances(sentence)
    question = mark == "?" or (not mark and classifier.remarks(lexemes)[1] >= SURE)
    wary = no + reserved + sombre >= WARY
    if wary or yes >= SURE:
        known = [each for each in sentence if each.mark or classifier.knows(each.norm)]
        strangers = len(sentence) - len(known)
        if strangers >= max(FOREIGN_WORDS, len(known) / 2):
            return Stance(negative=_near_negations(lexemes), question=question)
        if strangers and known:  # a yes or no that rests on an unknown word is none
            no_without = classifier.stances(known)[2]
            yes, no = yes * (no_without < WARY), no * (no_without > DOUBTFUL)
    if wary:
        # A shake is no falsehood beside doubt or bad news, so those count a little toward it.
        no += (reserved + sombre) / 4
        refusal = (
            _answer(lexemes, _REFUSING, no) if no >= (SURE_AFTER_YES if opener else SURE) else None
        )
        return Stance(
            refusal=refusal,
            negative=frozenset(range(len(lexemes))),
            reserved=refusal is None and reserved + sombre >= SURE,
            sombre=sombre >= SURE,
            question=question,
        )
    negative = _near_negations(lexemes)
    word = _answer(lexemes, _ASSENTING, yes + okay) if yes + okay >= SURE else None
    agreeing = _acknowledgements(lexemes, _YES if word is None else _ACKNOWLEDGING) - negative
    if word is not None and not opener and (yes >= SURE or not agreeing):
        clear = word if yes >= SURE else None
        return Stance(clear, None, None, agreeing | {word}, negative - {word}, question=question)
    polite = _answer(lexemes, _COURTEOUS, courtesy) if courtesy >= SURE else None
    return Stance(None, None, polite, agreeing, negative, question=question)


def read_opener(classifier: Classifier, lexemes: Sequence[Lexeme]) -> Opener:
    if lexemes[-1].norm not in _AFFIRMING or classifier.stances(lexemes)[0] < SURE:
        return "no"
    # "Yeah, no" and "Sure, never" refuse, but a plain "Yes," has answered.
    return "yes" if lexemes[-1].norm == "yes" else "maybe"


def read_remark(classifier: Classifier, lexemes: Sequence[Lexeme]) -> Remark:
    _, question, distress = classifier.remarks(lexemes)
    if question + distress >= WARY and distress > question:
        return "distress"
    if question + distress >= WARY or lexemes[-1].mark == "?":
        return "question"
    return "unfinished" if lexemes[-1].norm in _DANGLING and not lexemes[-1].mark else "statement"


def _answer(lexemes: Sequence[Lexeme], words: frozenset[str], likelihood: float) -> int | None:
    """The word that carries it: the first of `words`, or else the longest of the first few."""
    for index, lexeme in enumerate(lexemes):
        if not words.isdisjoint(lexeme.norm.split()):
            return index
    if likelihood < SURE_IF_IMPLIED:
        return None
    return max(range(min(len(lexemes), 6)), key=lambda index: lexemes[index].milliseconds)


def _acknowledgements(lexemes: Sequence[Lexeme], words: frozenset[str]) -> frozenset[int]:
    """Find each "okay" or "great" that opens a clause."""
    return frozenset(
        index
        for index, lexeme in enumerate(lexemes)
        if lexeme.norm in words
        and lexeme.mark != "?"
        and (index == 0 or lexemes[index - 1].mark or lexemes[index - 1].norm in _PREFACES)
    )


def _near_negations(lexemes: Sequence[Lexeme]) -> frozenset[int]:
    if lexemes[0].norm == "no":  # which may be Spanish or Italian, and all that we understand
        return frozenset(range(len(lexemes)))
    near: set[int] = set()
    for index, lexeme in enumerate(lexemes):
        if lexeme.norm == "no" or scope_after(lexeme.norm) == "not":
            first = last = index
            while first > max(index - BEFORE_NEGATION, 0) and not lexemes[first - 1].mark:
                first -= 1
            while last < min(index + AFTER_NEGATION, len(lexemes) - 1) and not lexemes[last].mark:
                last += 1
            near.update(range(first, last + 1))
    return frozenset(near)
