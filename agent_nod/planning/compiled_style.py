"""Styles by name, each made ready to plan with."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from agent_nod.planning.shapes import Shapes, corpus_shapes, styled_shapes
from agent_nod.planning.style import load_style
from agent_nod.planning.sway import Waves, sway_waves
from agent_nod.scoring.model import Durations
from agent_nod.text.analysis import SHIPPED
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.plan import Sway


class CompiledStyle(NamedTuple):
    """A style, ready to play. With no style, nods are as in the corpus and nothing sways."""

    shapes: Shapes
    per_minute: float | None = None  # of nods; None leaves it to the scorer
    pitch: Waves = ()
    yaw: Waves = ()

    def rate(self, usual: float) -> float:
        return usual if self.per_minute is None else self.per_minute

    def sway(self, seed: int, gain: float) -> Sway | None:
        if not (self.pitch or self.yaw):
            return None
        if gain == 1:
            return Sway(seed, self.pitch, self.yaw)
        pitch, yaw = (
            tuple((hz, gain * size) for hz, size in axis) for axis in (self.pitch, self.yaw)
        )
        return Sway(seed, pitch, yaw)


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
    return CompiledStyle(styled_shapes(style.nods), style.nods.per_minute, *sway_waves(style))
