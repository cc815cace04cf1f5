"""What can be known about a written word before seeing its neighbours."""

from typing import Literal

from msgspec import Struct

CACHED_WORDS = 20_000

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
    milliseconds: int  # a guess at how long it takes to say
    stress: float  # the middle of its stressed syllable, as a share of its duration
    features: Features
