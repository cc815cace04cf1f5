"""Draws sentences from the templates in `examples/`, whose parts.txt describes their format."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

FOLDER = Path(__file__).parent
LONG_LINE = 130  # characters; a longer line holds more idioms, and is drawn more often

_CHOICE = re.compile(r"\(([^()]*)\)")
_SLOT = re.compile(r"\{([a-z-]+)\}")
_WEIGHT = re.compile(r"(?:(\d+)\* )?(.*)")


def read_sections(*paths: Path) -> dict[str, list[str]]:
    """The lines under each `[heading]`."""
    sections: dict[str, list[str]] = {}
    for path in paths:
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("["):
                lines = sections[line[1:-1]] = []
            elif line and not line.startswith("#"):
                lines.append(line)
    return sections


def read_held_out() -> dict[str, list[str]]:
    return read_sections(FOLDER / "held_out.txt")


def read_kinds() -> dict[str, list[str]]:
    """The words of each kind."""
    sections = read_sections(FOLDER / "words.txt")
    return {kind: " ".join(lines).split() for kind, lines in sections.items()}


class Templates:
    """`texts` fills further slots, with sentences that are taken as they are."""

    def __init__(self, texts: Mapping[str, Sequence[str]], draw: random.Random) -> None:
        self._texts, self._draw = {**read_kinds(), **texts}, draw
        self._lines: dict[str, list[str]] = {}
        for name, lines in read_sections(*sorted(FOLDER.glob("examples/*.txt"))).items():
            self._lines[name] = [
                line
                for times, line in (_WEIGHT.findall(line)[0] for line in lines)
                for _ in range(int(times or 1) + len(line) // LONG_LINE)
            ]

    def fill(self, slot: str) -> str:
        choice = self._draw.choice
        if slot in self._texts:
            return choice(self._texts[slot])
        line, chosen = choice(self._lines[slot]), 1
        while chosen:
            line, chosen = _CHOICE.subn(lambda found: choice(found[1].split("|")), line)
        return _SLOT.sub(lambda found: self.fill(found[1]), line)
