"""Tells an action, as in `*smiles* Come in`, from words that are stressed: `*really* good`."""

import regex

# These are seldom anything else, even in parentheses or in the middle of a sentence.
_SOUNDS = """laugh chuckle giggle sigh gasp groan cough sniff sniffle sob snort yawn gulp inhale
    exhale whisper smile grin smirk wink nod shrug blush pause""".split()
_MOVES = """adjust beam blink bounce bow breathe check chew clap clear cross cry curtsy dance
    facepalm fidget flip frown gaze gesture glance grab grimace growl hand hesitate hold hug hum
    jump kneel lean lift listen look lower mumble murmur mutter narrow offer open pat peer perk
    pick place point ponder pour pout pull purr put raise reach roll rub scoff scratch shake shift
    shout sing sip sit snap sneeze speak squint stand stare step stretch stroke take tap think tilt
    tip turn twirl type wag walk wave whistle wince wipe""".split()
_MOODS = frozenset(
    """angry calm cheerful confident confused curious disappointed empathetic excited happy nervous
    sad sarcastic serious surprised worried gently quietly softly warmly""".split()
)
_NOISES = frozenset("laughter breath silence applause throat ahem".split())
_MANNERS = frozenset("a an long short brief deep soft small slight light big clear clears".split())
_ACTORS = frozenset("she he they".split())
_OBJECTS = frozenset("a an the his her my their you up down back in at to".split())
# Words that are stressed, and open no action.
_SPEECH = frozenset(
    """yes yeah yep no nope not never always really very so too that this these those it i you we
    is was does has do did thanks thank please sorry hello hi hey oh wow okay ok sure right well
    absolutely definitely exactly certainly indeed of all now what why who how maybe perhaps good
    great nothing something anything everything amazing interesting""".split()
)
# After these, a verb or noun is part of the sentence.
_LEADS_ON = _ACTORS | frozenset(
    """it who that which one always never often also just only still really a the his her my your
    their our those these to of for with and or no some all""".split()
)
_WORDS = regex.compile(r"[\p{L}\p{N}]+")


def _inflected(verbs: list[str]) -> frozenset[str]:
    return frozenset(
        form
        for verb in verbs
        for form in (
            *(f"{verb}s", f"{verb}es", f"{verb[:-1]}ies"),
            *(f"{verb.removesuffix('e')}ing", f"{verb}{verb[-1]}ing"),
        )
    )


_SOUND_FORMS = _inflected(_SOUNDS) | _NOISES | frozenset(_SOUNDS)
_ACTION_FORMS = _inflected(_MOVES) | _SOUND_FORMS


def is_sound(text: str) -> bool:
    """Whether `text` is no more than a sound and its manner: "laughs softly", "long pause"."""
    words = [word for word in _WORDS.findall(text.lower()) if not word.endswith("ly")]
    rest = [word for word in words if word not in _MANNERS]
    return bool(rest) and all(word in _SOUND_FORMS for word in rest)


def is_noise(text: str) -> bool:
    """A sound in a form that seldom fits into a sentence: "laughs", but not "laughing"."""
    return is_sound(text) and (" " in text or text.endswith(("s", "sigh", "cough", "ahem")))


def is_direction(text: str, before: str) -> bool:
    """Whether `text`, in parentheses after the word `before`, is meant for the voice."""
    return is_sound(text) or (text.lower() in _MOODS and _opens_sentence(before))


def is_action(text: str, before: str, after: str) -> bool:
    """Whether `text`, in italics between the word `before` and the character `after`, is one."""
    words = _WORDS.findall(text.lower())
    if not words or "?" in text:
        return False
    opening, lower = _opens_sentence(before), text[0].islower()
    closing = not (after.islower() or after in ",.;:!?—–-'’")
    noise = is_noise(text)
    if not opening and before[-1].isalnum():  # in the middle of a clause
        name = before.istitle() and before.lower() not in _SPEECH
        if not lower or before.lower() in _LEADS_ON or (name and after.islower()):
            return False
        if noise:
            return closing or after.islower()
        return after == "\n" and words[0] in _ACTION_FORMS and words[0].endswith("s")
    subject = words[0] in _ACTORS or words[0].endswith("ly")
    verb, *rest = words[1:] if subject and len(words) > 1 else words
    if "!" not in text and (verb in _ACTION_FORMS or is_sound(text)):
        if not lower:  # "*Looks good.*" is said, and "*Smiles* are free" goes on
            return closing and not _SPEECH.intersection(rest[:1]) - _OBJECTS
        return closing or noise or (opening and after.islower() and verb.endswith("s"))
    if not (opening and closing) or words[0] in _SPEECH or text[-1] in ",:!":
        return False
    if lower:
        return len(words) > 1 or verb.endswith(("s", "ing", "ly")) or verb in _MOODS
    acts = verb.endswith("s") and not verb.endswith("ss") and bool(rest)
    return acts and text[-1] != "." and (rest[0] in _OBJECTS or rest[0].endswith("ly"))


def _opens_sentence(before: str) -> bool:
    return not before or not (before[-1].isalnum() or before[-1] in ",;:—–-(")
