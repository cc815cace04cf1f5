"""What can be known about a written word before seeing its neighbours."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Literal

from msgspec import Struct

# "yes" ends its sentence. "maybe" is an abbreviation or ellipsis, for which the next word decides.
Closes = Literal["no", "maybe", "yes"]

# What the text models see of a word, the most telling first, with tabs between. One string is
# quicker to look up than ten, and a quarter of the size.
Features = str


class Lexeme(Struct, frozen=True, gc=False):
    norm: str  # lower case, contractions spelt out: "can not". Empty if there is nothing to say.
    letters: str  # its letters and digits in lower case, to match it with an engine's word
    mark: str  # the punctuation after it, as one of . ? ! , - or nothing
    closes: Closes
    capital: bool  # "Word", but neither "word" nor "WORD"
    key: bool  # one of the paper's key lexical entities
    function_word: bool  # by its language's list, so that it draws no nod
    milliseconds: int  # a guess at how long it takes to say
    stress: float  # the middle of its stressed syllable, as a share of its duration
    peak: float  # seconds from its start to a gesture's stroke, at that guess
    features: Features


def clauses(lexemes: Sequence[Lexeme], words: Iterable[int]) -> frozenset[int]:
    """Every word that shares a clause with one of `words`."""
    clause = [0, *accumulate(bool(each.mark) for each in lexemes[:-1])]
    wanted = {clause[word] for word in words}
    return frozenset(index for index, number in enumerate(clause) if number in wanted)
