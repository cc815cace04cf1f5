"""The style file: how one person moves. `motion` writes it and the planner reads it."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from agent_nod.files import read_text
from agent_nod_bridge import InputError

Coefficient = Annotated[float, Meta(ge=-1e4, le=1e4)]


class NodStyle(Struct, frozen=True, forbid_unknown_fields=True):
    """Means over a person's nods."""

    per_minute: Annotated[float, Meta(ge=0, le=120)]
    amplitude: Annotated[float, Meta(gt=0, le=60)]  # degrees from rest to the first peak
    frequency: Annotated[float, Meta(ge=0.2, le=10)]  # cycles a second
    repeats: Annotated[float, Meta(ge=1, le=10)]  # cycles


class Filter(Struct, frozen=True, forbid_unknown_fields=True):
    """Angular velocity as `v[t] + a[1] v[t-1] + ... + a[p] v[t-p] = noise`."""

    coefficients: Annotated[tuple[Coefficient, ...], Meta(max_length=64)]  # a[1] to a[p]
    gain: Annotated[float, Meta(ge=0, le=2000)]  # the velocity's RMS, in degrees a second


class Kineme(Struct, frozen=True, forbid_unknown_fields=True):
    weight: Annotated[float, Meta(gt=0, le=1)]
    pitch: Filter
    yaw: Filter


class Style(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal[1] = 1
    source: str = ""  # for people: what it was learnt from, or that it was set
    nods: NodStyle
    kineme_fps: Annotated[float, Meta(ge=5, le=240)] = 30.0
    kinemes: Annotated[tuple[Kineme, ...], Meta(max_length=64)] = ()

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self), indent=2).decode() + "\n"


# What a style with too little footage leans on: about how the planner moves with no style.
DEFAULT_NODS = NodStyle(per_minute=11.0, amplitude=5.0, frequency=2.8, repeats=1.2)


def load_style(path: Path) -> Style:
    try:
        return msgspec.json.decode(read_text(path), type=Style)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a style that this version reads: {error}") from None
