"""The style file: how one person moves. `motion` writes it and the planner reads it."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from agent_nod.files import read_text
from agent_nod_bridge import InputError
from agent_nod_bridge.animation.idle import LOOKS

Degrees = Annotated[float, Meta(ge=0, le=30)]


class Axes(Struct, frozen=True, forbid_unknown_fields=True):
    pitch: Degrees
    yaw: Degrees
    roll: Degrees

    def __iter__(self) -> Iterator[float]:
        return iter((self.pitch, self.yaw, self.roll))


class NodStyle(Struct, frozen=True, forbid_unknown_fields=True):
    """Means over a person's nods."""

    per_minute: Annotated[float, Meta(ge=0, le=120)]
    amplitude: Annotated[float, Meta(gt=0, le=60)]  # degrees from rest to the first peak
    frequency: Annotated[float, Meta(ge=0.2, le=10)]  # cycles a second
    repeats: Annotated[float, Meta(ge=1, le=10)]  # cycles


class SpeakingStyle(Struct, frozen=True, forbid_unknown_fields=True):
    """The motion between gestures. The defaults were set by hand, within people's range."""

    posture: Axes = Axes(1.8, 2.6, 2.3)  # about the standard deviation of the postures
    beat: Axes = Axes(2.3, 1.15, 0.7)  # on a fully stressed syllable
    hold: Annotated[float, Meta(ge=0.5, le=20)] = 2.0  # about how many seconds a posture lasts


# What a style with too little footage leans on: about how the planner moves with no style.
DEFAULT_NODS = NodStyle(per_minute=7.0, amplitude=5.5, frequency=2.8, repeats=1.2)
DEFAULT_SPEAKING = SpeakingStyle()
DEFAULT_LISTENING = Axes(*LOOKS["listening"].size)


class Style(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: Literal[2] = 2
    source: str = ""  # for people: what it was learnt from, or that it was set
    nods: NodStyle
    speaking: SpeakingStyle = DEFAULT_SPEAKING
    listening: Axes = DEFAULT_LISTENING  # standard deviations; idling and thinking follow them

    def to_json(self) -> str:
        return msgspec.json.format(msgspec.json.encode(self), indent=2).decode() + "\n"


def load_style(path: Path) -> Style:
    try:
        fields = msgspec.json.decode(read_text(path), type=dict[str, Any])
        if fields.get("format", 1 if "kinemes" in fields else 2) == 1:
            return msgspec.convert(fields, _Format1).migrated()
        return msgspec.convert(fields, Style)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a style that this version reads: {error}") from None


class _Filter(Struct):
    gain: Annotated[float, Meta(ge=0, le=2000)]  # the velocity's RMS, in degrees a second


class _Kineme(Struct):
    weight: Annotated[float, Meta(gt=0, le=1)]
    pitch: _Filter
    yaw: _Filter


class _Format1(Struct, kw_only=True, forbid_unknown_fields=True):
    """Its kinemes told how fast the person's head moves in pitch and yaw."""

    format: int = 1
    source: str = ""
    nods: NodStyle
    kineme_fps: float = 30.0
    kinemes: tuple[_Kineme, ...] = ()

    def migrated(self) -> Style:
        if not self.kinemes:
            return Style(source=self.source, nods=self.nods)
        pitch, yaw = self._liveliness("pitch"), self._liveliness("yaw")
        factors = pitch, yaw, math.sqrt(pitch * yaw)
        posture, beat, listening = (
            Axes(*(round(size * factor, 2) for size, factor in zip(axes, factors, strict=True)))
            for axes in (DEFAULT_SPEAKING.posture, DEFAULT_SPEAKING.beat, DEFAULT_LISTENING)
        )
        speaking = SpeakingStyle(posture, beat)
        return Style(source=self.source, nods=self.nods, speaking=speaking, listening=listening)

    def _liveliness(self, axis: str) -> float:
        """Beside a usual head, whose kinemes move at 12 degrees a second."""
        power = sum(kineme.weight * getattr(kineme, axis).gain ** 2 for kineme in self.kinemes)
        speed = math.sqrt(power / sum(kineme.weight for kineme in self.kinemes))
        return min((speed / 12) ** 0.7, 2.5)
