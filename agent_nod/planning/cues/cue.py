"""A reason to move the head."""

import math
import zlib

from msgspec import Struct

from agent_nod_bridge.protocol.plan import Function

ALWAYS, LAST_RESORT = math.inf, -math.inf


class Cue(Struct, gc=False):
    time: float  # of the stroke; an estimate until its word is timed
    function: Function
    priority: float  # the part of a nod's cost that the budget need not cover
    word: int | None  # None if it was heard with no text
    strength: float = 0.5  # from 0 to 1
    confidence: float = 0.5
    room: float = math.inf  # seconds after the stroke by which the gesture should be over
    largest: float = math.inf  # degrees, before `gain`


class Accent(Struct, gc=False):
    """A word or a syllable, as ambient motion follows it."""

    start: float
    peak: float  # its stressed vowel
    end: float
    stress: float  # from 0 to 1
    closes: bool = False  # a clause or a sentence
    ends: bool = False  # a sentence
    asks: bool = False  # it is among a question's last words
    quiet: bool = False  # a gesture is near, and must stand out


def variation(word: str, position: int) -> float:
    """A number from 0 to 1 that looks random, but is the same for the same input."""
    return zlib.crc32(f"{position}{word}{position}".encode(errors="replace")) * 0.618034 % 1
