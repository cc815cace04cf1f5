import math

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod.tables import format_csv, read_rows, read_table
from agent_nod_bridge import InputError

COLUMNS = ["name", "start_time"]


def saved(folder, content, name="table.csv"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        "name,start_time\nZoë,0.5\nAl,\nBo,-2\n",
        "\ufeffName, Start Time (s)\r\nZoë, 0.5\r\nAl, NA\r\nBo, -2\r\n",
        "sep=;\nname;start_time\nZoë;0,5\nAl;\nBo;-2\n",
        "My study, day 1\n\nname\tstart_time\t\n\t\t\nZoë\t0,5\nAl\nBo\t\N{MINUS SIGN}2\n\n",
        '"name" "start_time"\nZoë 0.5\nAl NaN\nBo -2\n',
        'start_time,name\r"0,5",Zoë\r,Al\rstart_time,name\r# a remark\r-2,Bo',
        *(
            "name\tstart_time\r\nZoë\t0.5\r\nAl\t\r\nBo\t-2".encode(encoding)
            for encoding in ("cp1252", "utf-16", "utf-16-le", "utf-16-be")
        ),
    ],
)
def test_any_way_of_saving_gives_the_clean_table(tmp_path, content):
    table = read_table(saved(tmp_path, content), COLUMNS)
    assert table.text("Name") == ["Zoë", "Al", "Bo"]
    np.testing.assert_array_equal(table.numbers("start_time"), [0.5, np.nan, -2])


def test_a_workbook_is_read_from_the_sheet_that_has_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes"])
    sheet = book.create_sheet()
    for row in ([], ["Title"], ["NAME", "start time"], [7, 0.25], [], ["b", "x"]):
        sheet.append(row)
    book.save(tmp_path / "table.xlsx")
    table = read_table(tmp_path / "table.xlsx", COLUMNS)
    assert table.text("name") == ["7", "b"]
    with pytest.raises(InputError, match="line 6: start_time is 'x'"):
        table.numbers("start_time")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("name,begin\na,1\n", "needs a header with name,start_time; it has 'name,begin'"),
        ("name,start_time (ms)\na,1\n", "needs a header"),
        ("name,start_time\na,1\nb,soon\n", "line 3: start_time is 'soon'"),
        ("name,start_time\na,inf\n", "line 2: start_time is 'inf'"),
        ("name,start_time\na,0,5\n", "line 2: 3 cells under a header of 2"),
        ('name,start_time\na,"1,234"\n', "line 2: .* fraction or thousands"),
        ("name;start_time\na;0,5\nb;1.234\n", "line 3: .* fraction or thousands"),
        ("name,start_time,Name\na,1,b\n", "two columns are named 'name'"),
        (bytes(range(256)), "not text"),
    ],
)
def test_a_fault_is_named(tmp_path, content, cause):
    with pytest.raises(InputError, match=f"table.csv.*{cause}"):
        read_table(saved(tmp_path, content), COLUMNS).numbers("start_time")


def test_a_damaged_workbook_is_named(tmp_path):
    with pytest.raises(InputError, match="not a workbook"):
        read_table(saved(tmp_path, "name,start_time", "table.xlsx"), COLUMNS)


def test_any_layout_will_do_and_other_columns_can_be_dropped(tmp_path):
    table = read_table(saved(tmp_path, "a,b,c\n1,2,3\n"), ["x"], ["a"], keep=["C"])
    assert table.columns == {"a": ["1"], "c": ["3"]}


def test_rows_without_a_header_keep_their_empty_cells_and_lines(tmp_path):
    rows = read_rows(saved(tmp_path, "head\t\t0,5\tnod, small\r\n\r\nhead\t\t2\tshake\r\n"))
    assert rows == [(1, ["head", "", "0,5", "nod, small"]), (3, ["head", "", "2", "shake"])]


def test_written_text_is_never_a_formula():
    assert format_csv(["a", "b", "c"], [["=1+1", -1.5, math.nan]]) == "a,b,c\n'=1+1,-1.5,\n"


@given(st.lists(st.floats(-1e9, 1e9), min_size=1))
def test_written_numbers_read_back(tmp_path_factory, values):
    path = saved(tmp_path_factory.mktemp("table"), format_csv(["v"], [[v] for v in values]))
    np.testing.assert_allclose(read_table(path, ["v"]).numbers("v"), values, rtol=1e-9)
