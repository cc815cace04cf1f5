"""Styles by name, each made ready to plan with."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from agent_nod.planning import constants as c
from agent_nod.planning.shapes import Shapes, corpus_shapes, styled_shapes
from agent_nod.planning.style import (
    DEFAULT_LISTENING,
    DEFAULT_SPEAKING,
    Axes,
    SpeakingStyle,
    load_style,
)
from agent_nod.scoring.model import Durations
from agent_nod.text.analysis import SHIPPED
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.plan import USUAL_SIZE, Size
from agent_nod_bridge.protocol.utterance import MotionOptions


class CompiledStyle(NamedTuple):
    """A style, ready to play. With no style, nods are as in the corpus."""

    shapes: Shapes
    per_minute: float | None = None  # of nods; None leaves it to the scorer
    speaking: SpeakingStyle = DEFAULT_SPEAKING
    listening: Axes = DEFAULT_LISTENING

    def rate(self, usual: float) -> float:
        return usual if self.per_minute is None else self.per_minute

    def idle_size(self, options: MotionOptions) -> Size:
        """By how much players multiply their motion between utterances."""
        scale = ambient_scale(options)
        if scale == 1 and self.listening is DEFAULT_LISTENING:
            return USUAL_SIZE
        pitch, yaw, roll = (
            round(min(scale * own / usual, c.LARGEST_IDLE), 3)
            for own, usual in zip(self.listening, DEFAULT_LISTENING, strict=True)
        )
        return pitch, yaw, roll


def ambient_scale(options: MotionOptions) -> float:
    return options.ambient * options.gain if options.rate else 0.0


class StyleCatalogue:
    """The presets and a user's styles, by name. The first of the user's is the default."""

    def __init__(self, styles: Iterable[str | Path], durations: Durations) -> None:
        presets = {path.stem: path for path in sorted((SHIPPED / "styles").glob("*.json"))}
        chosen: dict[str, Path] = {}
        for style in styles:
            path = presets.get(str(style), Path(style))
            if not path.is_file():
                raise InputError(
                    f"{style} is neither a style file nor a preset ({', '.join(presets)})"
                )
            if chosen.setdefault(path.stem, path) != path:
                raise InputError(f"{chosen[path.stem]} and {path} would both be named {path.stem}")
        self._by_name = {name: _prepare(path) for name, path in (presets | chosen).items()}
        self._default = (
            self._by_name[next(iter(chosen))] if chosen else CompiledStyle(corpus_shapes(durations))
        )

    @property
    def names(self) -> list[str]:
        return list(self._by_name)

    def get(self, name: str | None) -> CompiledStyle:
        if name is None:
            return self._default
        if name not in self._by_name:
            raise InputError(f"unknown `style` {name!r}; the styles are: {', '.join(self.names)}")
        return self._by_name[name]


def _prepare(path: Path) -> CompiledStyle:
    style = load_style(path)
    shapes = styled_shapes(style.nods)
    return CompiledStyle(shapes, style.nods.per_minute, style.speaking, style.listening)
