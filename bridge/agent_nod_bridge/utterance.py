"""What a caller may say about an utterance, and within which limits."""

from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct

from agent_nod_bridge.errors import InputError

MAX_CHARACTERS = 100_000
MAX_SECONDS = 86_400

# Bounds on both sides also keep out NaN and infinity.
Seconds = Annotated[float, Meta(ge=0, le=MAX_SECONDS)]
Label = Annotated[str, Meta(max_length=256)]

T = TypeVar("T")


class TimedWord(Struct, omit_defaults=True, gc=False):
    """A word as a speech engine or recogniser timed it."""

    text: str
    start: Seconds
    end: Seconds | None = None

    def __post_init__(self) -> None:
        if self.end is not None and self.end < self.start:
            raise InputError("`end` is before `start`")


class Options(Struct, kw_only=True, omit_defaults=True):
    """What an utterance's first chunk decides. docs/protocol.md describes the fields."""

    act: Label | None = None
    rate: Annotated[float, Meta(ge=0, le=4)] = 1.0
    gain: Annotated[float, Meta(ge=0, le=3)] = 1.0
    scorer: Literal["default", "hmm"] | None = None
    style: Label | None = None
    fps: Annotated[float, Meta(ge=1, le=240)] | None = None
    explain: bool = False
    timed: bool = False


class Utterance(Options, kw_only=True):
    """A whole utterance, or one chunk of it."""

    text: str | None = None
    words: list[TimedWord] | None = None
    alignment: Any = None
    flush: bool = False
    final: bool = True


def to_plain(value: Any) -> Any:
    """Speech engines' libraries hand out NumPy numbers, and records of their own."""
    return value.tolist() if hasattr(value, "tolist") else vars(value)


def validate(value: Any, kind: type[T]) -> T:
    """Build `kind` from plain values or objects, or raise an InputError that names the field."""
    try:
        plain = msgspec.to_builtins(value, builtin_types=[bytes], enc_hook=to_plain)
        return msgspec.convert(plain, kind)
    except (msgspec.ValidationError, TypeError, UnicodeError, RecursionError) as error:
        raise InputError(str(error)) from None
