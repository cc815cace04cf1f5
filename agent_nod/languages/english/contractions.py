"""Spells out English's short forms, so that "can't", "cant" and "cannot" are one thing."""

import re

_CLITICS = {"n't": "not", "'s": "is", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
_CLITICS["'d"] = "would"
_BEFORE_NOT = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}

# Each with the length of its first token.
_IRREGULAR = {
    "ok": ("okay", 2),
    "cannot": ("can not", 3),
    "gonna": ("going to", 3),
    "gotta": ("got to", 3),
    "let's": ("let us", 3),
    "em": ("them", 2),
    "ma'am": ("madam", 5),
}
# Those that are no other word without their apostrophe, or seldom: "well" and "ill" are left out.
_RESTORED = {
    word.replace("'", ""): word
    for word in """ain't aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't
    mustn't needn't shan't shouldn't wasn't weren't won't wouldn't i'm i've you're you've you'll
    you'd he's she's we've they're they've they'll they'd it'll that's that'll there's what's
    where's who's how's could've should've would've""".split()
}
_CLITIC = re.compile(rf"(.+?)({'|'.join(_CLITICS)})")
_HOUR = re.compile(r"(\d\d?)([ap])\.?m")
_SIGN_BETWEEN = re.compile(r"(?<=\w)([/:<>=])(?=[^\W\d])")
_FIRST_OF_COMPOUND = re.compile(r".+?(?=[-/][^\W\d]|(?<=\d)-\d)|.*", re.DOTALL)


def spell_out(word: str) -> tuple[str, int]:
    """Return a lower-case word's norm, and the length of its first token."""
    word = _RESTORED.get(word, word)
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.isalpha():
        return word, len(word)
    if " " in word:  # an engine timed several words as one
        norms, lengths = zip(*map(spell_out, word.split()), strict=True)
        return " ".join(norms), lengths[0]
    if clitic := _CLITIC.fullmatch(word):
        stem, length = spell_out(clitic[1])
        stem = _BEFORE_NOT.get(stem, stem) if clitic[2] == "n't" else stem
        return f"{stem} {_CLITICS[clitic[2]]}", length
    if hour := _HOUR.fullmatch(word):
        return f"{hour[1]} {hour[2]}.m.", len(hour[1])
    first = _FIRST_OF_COMPOUND.match(word)
    assert first
    # A compound is one word: "no-brainer" holds no "no".
    return _SIGN_BETWEEN.sub(r" \1 ", word).replace("-", "_"), first.end()
