"""Users' tables, as people really save them: CSV with any separator, TSV or a workbook.

Letter case and spaces in the header, a title above it, totals below, empty rows and decimal
commas all give the clean file's result. Anything else is an InputError that names the file, line
and cause.
"""

import csv
import io
import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import Literal, NamedTuple, TextIO

import numpy as np
from numpy.typing import NDArray

from agent_nod.files import encoding_of, not_text
from agent_nod_bridge import InputError

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
SEPARATORS = "\t;|, "  # a comma comes late, since it may be a decimal mark
HEADER_SEARCH_ROWS = 50
MISSING = frozenset(["", "na", "n/a", "#n/a", "nan", "-nan", "-nan(ind)", "null", "none", "-", "."])
SUMMARIES = frozenset(["total", "totals", "grand total", "sum", "mean", "average", "median"])

_USUAL_UNIT = re.compile(r"[(\[](s|secs?|seconds|deg|degrees|°|px|pixels)[)\]]$")
_ROW_IN_CELL = re.compile(r"\n[^\n]*\d[,;|]\d")
_DECIMAL_COMMA = re.compile(r"[-+−]?\d*,\d+([eE][-+]?\d+)?")  # noqa: RUF001
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[,.]\d{3}")


class NoHeaderError(InputError):
    """The file is not the kind of table that was asked for."""


class Row(NamedTuple):
    line: int  # from 1, as an editor or a spreadsheet shows it
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Columns by name. Names match whatever their letter case, spaces or underscores."""

    path: Path
    lines: list[int]  # of each row
    columns: dict[str, list[str]]  # keyed by `column_key`
    headings: dict[str, str]  # the same columns' names as they were written

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return column_key(name) in self.columns

    def text(self, name: str) -> list[str]:
        if name not in self:
            raise InputError(f"{self.path} has no column {name!r}, only {', '.join(self.columns)}")
        return self.columns[column_key(name)]

    def numbers(self, name: str) -> NDArray[np.float64]:
        """Return a column's values, with NaN where a cell is empty or says NA."""
        cells = self.text(name)
        if not self._has_decimal_commas:
            try:
                values = np.array([cell or "nan" for cell in cells], dtype=float)
            except ValueError:
                pass  # read cell by cell below, to name the line
            else:
                if not np.isinf(values).any():
                    return values
        return np.array([self._number(name, row, cell) for row, cell in enumerate(cells)])

    def unit(self, name: str, known: Collection[str]) -> str | None:
        """Return the unit that a column's heading ends with, as in "Time (ms)" or "pitch_rad"."""
        last = re.findall(r"[^\W_]+|°", self.headings[column_key(name)].casefold())[-1]
        return last if last in known else None

    def error(self, row: int, cause: str) -> InputError:
        """Make the error for a fault in `row`, which counts the table's rows from 0."""
        return InputError(f"{self.path}, line {self.lines[row]}: {cause}")

    def _number(self, name: str, row: int, cell: str) -> float:
        other_mark = "." if self._has_decimal_commas else ","
        if other_mark in cell and _MAYBE_THOUSANDS.fullmatch(cell):
            raise self.error(
                row,
                f"{name} is {cell!r}, which may be a fraction or thousands; "
                "use one decimal mark throughout, and no thousands separator",
            )
        try:
            return parse_number(cell)
        except ValueError:
            raise self.error(row, f"{name} is {cell!r}, which is not a number") from None

    @cached_property
    def _has_decimal_commas(self) -> bool:
        return any(
            _DECIMAL_COMMA.fullmatch(cell) and not _MAYBE_THOUSANDS.fullmatch(cell)
            for cells in self.columns.values()
            if "," in "".join(cells)
            for cell in cells
        )


def column_key(name: str) -> str:
    """Reduce a heading such as " Start Time (s)" to "start_time"."""
    return "_".join(_USUAL_UNIT.sub("", name.strip().casefold()).lstrip("#").split())


def parse_number(cell: str) -> float:
    """Read a finite number with either decimal mark; NaN if it is missing, else ValueError."""
    if cell.casefold() in MISSING:
        return math.nan
    value = float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    if math.isinf(value):
        raise ValueError(f"{cell} is not finite")
    return value


def is_number(cell: str) -> bool:
    try:
        return not math.isnan(parse_number(cell))
    except ValueError:
        return False


def read_table(
    path: Path,
    *layouts: Sequence[str],
    keep: Collection[str] | None = None,
    rename: Callable[[str], str] = str,
) -> Table:
    """Read the rows under the first header that has every column of one of `layouts`.

    Given `keep`, columns that neither it nor a layout names are dropped, which saves memory.
    `rename` turns a column's key into its name, unless another column has that name.
    """
    wanted = [{column_key(name) for name in layout} for layout in layouts]
    kept = None if keep is None else set(map(column_key, keep)).union(*wanted)
    nearest: tuple[int, list[str]] = (-1, [])
    for reading in _readings(path):
        rows = reading()
        for header in islice(rows, HEADER_SEARCH_ROWS):
            names = _names(header.cells, rename)
            if any(layout.issubset(names) for layout in wanted):
                return _collect(path, header, names, rows, kept)
            found = max(len(layout.intersection(names)) for layout in wanted)
            nearest = max(nearest, (found, header.cells), key=lambda candidate: candidate[0])
    if not nearest[1]:
        raise NoHeaderError(f"{path} is empty")
    needs = " or ".join(",".join(layout) for layout in layouts)
    raise NoHeaderError(
        f"{path} needs a header with {needs}; it has {','.join(nearest[1])[:120]!r}"
    )


def read_rows(path: Path) -> list[Row]:
    """Read every row that is not empty, header or not, with each cell stripped of spaces.

    Between tabs a quotation mark is just text, as ELAN writes it, unless two enclose the cell.
    """

    def rows_split(reading: Callable[[], Iterator[Row]]) -> int:
        return sum(len(row.cells) > 1 for row in islice(reading(), HEADER_SEARCH_ROWS))

    # A space splits any prose, so the first separator that does about as well as the best wins.
    readings = _readings(path, quoted_tabs=False)
    enough = 0.8 * max(map(rows_split, readings))
    reading = next(reading for reading in readings if rows_split(reading) >= enough)
    rows = [Row(line, [cell.strip() for cell in cells]) for line, cells in reading()]
    for line, cells in rows:
        if swallowed := next(filter(_ROW_IN_CELL.search, cells), None):
            first = line - swallowed.count("\n")
            raise InputError(f"{path}, line {first}: a quotation mark is not closed")
    return rows


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write CSV in which missing values are empty and no text is a spreadsheet formula."""
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(header)
    writer.writerows(map(_csv_cell, row) for row in rows)


def format_csv(header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    write_csv(text, header, rows)
    return text.getvalue()


def _csv_cell(value: object) -> object:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value + 0.0:.10g}"
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return f"'{value}"
    return value


def _names(headings: list[str], rename: Callable[[str], str]) -> list[str]:
    names = list(map(column_key, headings))
    taken = set(names)
    for place, name in enumerate(map(rename, names)):
        if name not in taken:
            taken.add(name)
            names[place] = name
    return names


def _collect(
    path: Path, header: Row, names: list[str], rows: Iterator[Row], kept: set[str] | None
) -> Table:
    places: dict[str, int] = {}
    for place, name in enumerate(names):
        if name in places:
            raise InputError(f"{path}, line {header.line}: two columns are named {name!r}")
        if name and (kept is None or name in kept):
            places[name] = place
    width = len(header.cells)
    lines, picked, body = [], [], 0
    pick = itemgetter(*places.values(), 0)  # one more, so that even one column gives a tuple
    for line, cells in rows:
        if cells == header.cells or (cells[0].startswith("#") and not any(cells[1:])):
            continue  # files joined end to end, or a comment
        if len(cells) < width:
            cells += [""] * (width - len(cells))
        elif len(cells) > width and "".join(cells[width:]).strip():
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under a header of {width}; "
                "quote any value that contains the separator"
            )
        lines.append(line)
        picked.append(pick(cells))
        if not is_summary(cells):
            body = len(lines)
    del lines[body:], picked[body:]
    columns = {name: [row[index].strip() for row in picked] for index, name in enumerate(places)}
    return Table(path, lines, columns, {n: header.cells[place] for n, place in places.items()})


def is_summary(cells: list[str]) -> bool:
    """Whether a row is a label such as "Total" and then numbers, as spreadsheets end with."""
    filled = filter(None, map(str.strip, cells))
    return next(filled, "").casefold().rstrip(":") in SUMMARIES and all(map(is_number, filled))


def _readings(path: Path, quoted_tabs: bool = True) -> list[Callable[[], Iterator[Row]]]:
    """List the ways to read a file: a workbook by each sheet, text by each separator."""
    if not path.is_file():
        raise InputError(f"{path} is {'a folder' if path.is_dir() else 'missing'}; give a table")
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        return [partial(_sheet_rows, sheet) for sheet in _read_sheets(path)]
    with path.open("rb") as file:
        encoding = encoding_of(file, path)
    return [
        partial(_text_rows, path, encoding, each, quoted_tabs or each != "\t")
        for each in SEPARATORS
    ]


def _text_rows(path: Path, encoding: str, separator: str, quoted: bool) -> Iterator[Row]:
    with path.open(encoding=encoding, newline="") as file:
        quoting: Literal[0, 3] = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
        reader = csv.reader(file, delimiter=separator, skipinitialspace=True, quoting=quoting)
        try:
            for cells in reader:
                cells = cells if quoted else list(map(_unquoted, cells))
                if any(map(str.strip, cells)) and not cells[0].startswith("sep="):
                    yield Row(reader.line_num, cells)
        except UnicodeError:
            raise not_text(path) from None
        except csv.Error as error:
            raise InputError(f"{path}, line {reader.line_num}: {error}") from None


def _unquoted(cell: str) -> str:
    return cell[1:-1].replace('""', '"') if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _read_sheets(path: Path) -> list[Sequence[Sequence[object]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = [book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names]
            return [sheet.to_python(skip_empty_area=False) for sheet in sheets]
    except CalamineError as error:
        raise InputError(f"{path} is not a workbook that can be read: {error}") from None


def _sheet_rows(sheet: Sequence[Sequence[object]]) -> Iterator[Row]:
    for line, values in enumerate(sheet, start=1):
        # A workbook stores every number as a float, but recording 7 is not named "7.0".
        cells = [str(v).removesuffix(".0") if isinstance(v, float) else str(v) for v in values]
        if any(map(str.strip, cells)):
            yield Row(line, cells)
