"""How numbers, money, times, signs and addresses are read aloud."""

import re

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen
    fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_POWERS = {"trillion": 10**12, "billion": 10**9, "million": 10**6, "thousand": 1000, "hundred": 100}
_ORDINALS = {"one": "first", "two": "second", "three": "third", "five": "fifth"}
_ORDINALS |= {"eight": "eighth", "nine": "ninth", "twelve": "twelfth"}
_MONEY = {"$": "dollar", "£": "pound", "€": "euro"}
_SIGNS = {"&": "and", "+": "plus", "=": "equals", "%": "percent", "@": "at", "/": "slash"}
_SIGNS |= {"#": "number", "°": "degrees", "×": "times", "<": "less than", ">": "greater than"}
SHORTENED = {"mr": "mister", "mrs": "missus", "dr": "doctor", "vs": "versus", "etc": "et cetera"}
SHORTENED |= {"ok": "okay", "km": "kilometers", "kg": "kilograms", "oz": "ounces", "lbs": "pounds"}

_PART = re.compile(
    r"""(?P<currency>[$£€])(?P<amount>\d+(?:,\d{3})*)(?:\.(?P<cents>\d\d)\b|(?![.,]?\d))
    | (?P<hour>\d\d?):(?P<minute>\d\d)(?!\d)
    | (?P<whole>\d+(?:,\d{3})*)(?:\.(?P<decimals>\d+)|(?P<ending>st|nd|rd|th|s)\b)?
    | (?P<initials>\b[A-Za-z](?:\.[A-Za-z])+\b | (?<=\d)[ap]m\b)
    | (?P<letters>[A-Z]+(?![a-z]) | [A-Z]?[a-z]+)(?P<clitic>'[A-Za-z]+)?
    | (?P<dot>(?<=\w)\.(?=\w)) | (?P<colon>:(?=//)) | (?P<minus>^-(?=\d)) | .""",
    re.VERBOSE | re.ASCII,
)
_TELEPHONE = re.compile(r"\d{3}-\d{4}|\(\d{3}\)")


def spoken_words(written: str) -> list[str]:
    """For example, "$5.50" is five, dollars, fifty, cents. Letters keep their case."""
    if _TELEPHONE.search(written):
        return _digits(re.sub(r"\D", "", written)).split()
    return " ".join(map(_read, _PART.finditer(written))).split()


def _read(part: re.Match[str]) -> str:
    if letters := part["letters"]:
        return SHORTENED.get(letters.lower(), letters) + (part["clitic"] or "")
    if part["currency"]:
        amount, cents = int(part["amount"].replace(",", "")), part["cents"] or "0"
        said = f"{_cardinal(amount)} {_MONEY[part['currency']]}{'s' * (amount != 1)}"
        return f"{said} {_cardinal(int(cents))} cents" if int(cents) else said
    if part["hour"]:
        return f"{_cardinal(int(part['hour']))} {_pair(int(part['minute']), '')}"
    if part["whole"]:
        return _number(part["whole"], part["decimals"], part["ending"])
    if part["initials"]:
        return " ".join(part[0].replace(".", "").upper())
    return part.lastgroup or _SIGNS.get(part[0], "")


def _number(whole: str, decimals: str | None, ending: str | None) -> str:
    value = int(whole.replace(",", ""))
    if whole[0] == "0" or (whole.isdigit() and len(whole) > 4 and value % 100):
        said = _digits(whole.replace(",", ""))
    elif len(whole) == 4 and (1100 <= value < 2000 or 2010 <= value < 2100):  # likely a year
        said = f"{_cardinal(value // 100)} {_pair(value % 100, 'hundred')}"
    else:
        said = _cardinal(value)
    if decimals:
        return f"{said} point {_digits(decimals)}"
    if not ending:
        return said
    before, _, last = said.rpartition(" ")
    stem = re.sub("y$", "ie", last)
    return f"{before} {stem + 's' if ending == 's' else _ORDINALS.get(last, stem + 'th')}"


def _digits(digits: str) -> str:
    return " ".join(_SMALL[int(digit)] for digit in digits)


def _pair(value: int, zero: str) -> str:
    """The second half of a time or a year."""
    return "oh " * (value < 10) + _cardinal(value) if value else zero


def _cardinal(value: int) -> str:
    if value < 20:
        return _SMALL[value]
    if value < 100:
        said, rest = _TENS[value // 10 - 2], value % 10
    else:
        name, power = next(item for item in _POWERS.items() if value >= item[1])
        said, rest = f"{_cardinal(value // power)} {name}", value % power
    return f"{said} {_cardinal(rest)}" if rest else said
