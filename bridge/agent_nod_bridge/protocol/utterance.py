"""What a caller may say about an utterance, and within which limits."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cached_property, lru_cache
from inspect import getmembers, isdatadescriptor
from typing import Annotated, Any, Literal, TypeVar, get_args

import msgspec
from msgspec import Meta, Struct

from agent_nod_bridge.protocol.audio import HIGHEST_RATE, LOWEST_RATE, with_pcm
from agent_nod_bridge.protocol.errors import InputError

MAX_CHARACTERS = 100_000
MAX_SECONDS = 86_400

# Bounds on both sides also keep out NaN and infinity.
Seconds = Annotated[float, Meta(ge=0, le=MAX_SECONDS)]
Label = Annotated[str, Meta(max_length=256)]

ScorerName = Literal["default", "hmm"]
SCORERS: tuple[ScorerName, ...] = get_args(ScorerName)

T = TypeVar("T")

_NOT_GIVEN = float("1")  # no other 1.0 is this object


class TimedWord(Struct, omit_defaults=True, gc=False):
    """A word as a speech engine or recogniser timed it."""

    text: str
    start: Seconds
    end: Seconds | None = None

    def __post_init__(self) -> None:
        if self.end is not None and self.end < self.start:
            raise InputError("`end` is before `start`")


class MotionOptions(Struct, kw_only=True, omit_defaults=True):
    """How much the head moves, in an utterance or between them."""

    rate: Annotated[float, Meta(ge=0, le=4)] = _NOT_GIVEN
    gain: Annotated[float, Meta(ge=0, le=3)] = _NOT_GIVEN
    ambient: Annotated[float, Meta(ge=0, le=3)] = _NOT_GIVEN
    style: Label | None = None
    fps: Annotated[float, Meta(ge=1, le=240)] | None = None

    def given(self) -> dict[str, Any]:
        """Those of the first four that the caller set, even to their defaults."""
        fields = {
            "rate": self.rate,
            "gain": self.gain,
            "ambient": self.ambient,
            "style": self.style,
        }
        return {k: v for k, v in fields.items() if v is not _NOT_GIVEN and v is not None}


class Options(MotionOptions, kw_only=True):
    """What an utterance's first chunk decides. docs/protocol.md describes the fields."""

    act: Label | None = None
    language: Label | None = None
    scorer: ScorerName | None = None
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None = None
    explain: bool = False
    timed: bool = False
    engine: Label | None = None
    sample_rate: Annotated[int, Meta(ge=LOWEST_RATE, le=HIGHEST_RATE)] | None = None


class Utterance(Options, kw_only=True):
    """A whole utterance, or one chunk of it."""

    text: str | None = None
    words: list[TimedWord] | None = None
    alignment: Any = None
    audio: bytes | None = None
    flush: bool = False
    final: bool = True


def to_plain(value: Any) -> Any:
    """What msgspec cannot encode of all that speech engines' libraries hand out."""
    kind = type(value)
    if hasattr(value, "tolist"):  # NumPy, PyTorch
        return value.tolist()
    if isinstance(value, Mapping) or hasattr(kind, "__fields_set__"):  # or a pydantic model
        return dict(value)
    if isinstance(value, Iterator):
        return list(value)
    if hasattr(kind, "to_dict"):  # Google's messages have it on their class alone
        return kind.to_dict(value)
    if isinstance(value, str):
        if not hasattr(value, "start_time"):
            return str.__str__(value)
        times = {name: getattr(value, name, None) for name in ("start_time", "end_time")}
        given = {name: time if time or time == 0 else None for name, time in times.items()}
        return {"text": str.__str__(value), **given}  # LiveKit's TimedString
    return _public_attributes(value)


def _public_attributes(value: Any) -> dict[str, Any]:
    fields = {}
    kind: type = type(value)
    for name in [*getattr(value, "__dict__", ()), *_properties(kind)]:
        if not name.startswith("_"):
            with suppress(Exception):  # a property that does not apply to this event
                fields[name] = getattr(value, name)
    if not fields and not hasattr(value, "__dict__"):
        raise TypeError(f"cannot read a {kind.__name__}")
    return fields


@lru_cache(64)
def _properties(kind: type) -> list[str]:
    members = getmembers(kind, lambda m: isdatadescriptor(m) or isinstance(m, cached_property))
    return [name for name, _ in members]


def validate(value: Any, kind: type[T]) -> T:
    """Build `kind` from plain values or objects, or raise an InputError that names the field."""
    value = with_pcm(value) if isinstance(value, dict) else value
    try:
        plain = msgspec.to_builtins(value, builtin_types=[bytes], enc_hook=to_plain)
        return msgspec.convert(plain, kind)
    except (msgspec.ValidationError, TypeError, UnicodeError, RecursionError) as error:
        raise InputError(str(error)) from None
