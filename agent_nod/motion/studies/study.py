"""A study's inputs: the table of who is in which recording, and everyone's events."""

import logging
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.files import files_in, printable
from agent_nod.motion.inputs import INPUT_SUFFIXES, TABLE_SUFFIXES, Reading, read_track
from agent_nod.motion.jobs import Workers, is_heavy
from agent_nod.motion.kinemes.events import ORDER, Events, find_events
from agent_nod.tables import Table, is_number, read_table
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

KEY_COLUMNS = ("recording", "side", "person")


@dataclass(frozen=True)
class Reader:
    """Turns many inputs into events."""

    order: int = ORDER
    reading: Reading = field(default_factory=Reading)
    workers: Workers = field(default_factory=Workers)
    keep_paths: bool = False  # to draw examples from
    left_out: list[str] = field(default_factory=list)  # why, for each input so far

    def read(self, paths: Sequence[Path]) -> dict[Path, Events]:
        """Leave out, with the cause logged, what cannot be read, unless that is everything."""
        results = self._try_each(paths)
        errors = [result for result in results if isinstance(result, InputError)]
        if errors and len(errors) == len(results):
            raise errors[0]
        for error in errors:
            log.warning("left out: %s", error)
            self.left_out.append(printable(str(error)))
        return {p: each for p, each in zip(paths, results, strict=True) if isinstance(each, Events)}

    def read_all(self, paths: Sequence[Path]) -> list[Events]:
        results = self._try_each(paths)
        for result in results:
            if isinstance(result, InputError):
                raise result
        return [result for result in results if isinstance(result, Events)]

    def _try_each(self, paths: Sequence[Path]) -> list[Events | InputError]:
        absolute = [path.absolute() for path in paths]  # a cluster's workers start elsewhere
        return list(self.workers.map(self._read_one, absolute, "Reading", slow=is_heavy(paths)))

    def _read_one(self, path: Path) -> Events | InputError:
        try:
            track = read_track(path, replace(self.reading, flow=True))
            return find_events(track, self.order, self.keep_paths)
        except InputError as error:
            return error
        except OSError as error:
            return InputError(str(error))


@dataclass(frozen=True)
class Study:
    """One row for each person in each recording."""

    table: Table
    tracks: list[Path]
    other_tracks: list[Path]  # in the same folder, but not in the table
    recordings: IntArray  # (rows,) numbered by name, so that the rows' order does not matter
    people: IntArray

    @property
    def pairs(self) -> IntArray:
        """(rows,) numbers shared by all who are linked through recordings together."""
        rows = len(self.tracks)
        links = coo_array((np.ones(rows), (self.people, rows + self.recordings)), (2 * rows,) * 2)
        return np.asarray(connected_components(links, directed=False)[1][self.people])

    def rating(self, name: str) -> FloatArray:
        values = self.table.numbers(name)
        if np.isnan(values).all():
            raise InputError(f"{self.table.path} has no values in {name!r}")
        return values

    def rating_names(self) -> list[str]:
        """The columns, other than the three that name a row, that hold numbers."""
        return [
            name
            for name, cells in self.table.columns.items()
            if name not in KEY_COLUMNS and any(map(is_number, cells))
        ]


def read_study(path: Path, folder: Path) -> Study:
    """Read a `recording,side,person,<ratings>` table, and find each row's track in `folder`."""
    table = read_table(path, KEY_COLUMNS)
    if not len(table):
        raise InputError(f"{path} has no rows under its header")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder of tracks")
    files = [file for file in files_in(folder, INPUT_SUFFIXES) if not file.samefile(path)]
    files.sort(key=lambda file: file.suffix.lower() in TABLE_SUFFIXES)  # a track beats its video
    by_stem = {_key(file.stem): file for file in files}
    recordings = [_without_suffix(_key(name)) for name in table.text("recording")]
    people = [_key(name) for name in table.text("person")]
    rows: dict[Path, int] = {}
    for row, (recording, side) in enumerate(zip(recordings, table.text("side"), strict=True)):
        if not recording or not people[row]:
            raise table.error(row, "the recording or the person is empty")
        stem = f"{recording}.{_key(side)}" if side else recording
        if stem not in by_stem:
            raise table.error(row, f"{folder} has no track named {stem}.csv")
        if (first := rows.setdefault(by_stem[stem], row)) != row:
            raise table.error(row, f"{stem} is already on line {table.lines[first]}")
    others = [f for f in by_stem.values() if f not in rows and f.suffix.lower() in TABLE_SUFFIXES]
    return Study(table, list(rows), others, _number(recordings), _number(people))


def _key(name: str) -> str:
    """Names match in any letter case, and however a file system spells their accents."""
    return unicodedata.normalize("NFKC", name).casefold()


def _without_suffix(name: str) -> str:
    return Path(name).stem if Path(name).suffix in INPUT_SUFFIXES else name


def _number(names: list[str]) -> IntArray:
    return np.unique(names, return_inverse=True)[1]
