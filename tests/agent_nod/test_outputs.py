import os
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent_nod.cli import app
from agent_nod.files import replacing
from agent_nod.outputs import Outputs
from agent_nod_bridge import InputError

OUT, A, B = Path("out.csv"), Path("a.csv"), Path("b.csv")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    A.write_text("a")
    B.write_text("b")


def write(text, source=A, out=OUT, **options):
    Outputs([source], **options).write_text(out, text)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda: OUT.write_text("annotated"), "was changed"),
        (lambda: shutil.rmtree(".agent-nod"), "no record"),
        (lambda: next(Path(".agent-nod").iterdir()).write_bytes(b"\xff{"), "no record"),
        (lambda: OUT.chmod(0o444), "read-only"),
        (lambda: A.write_text("another recording"), "other input"),
    ],
)
def test_only_force_replaces_what_may_be_the_users(change, cause):
    write("first")
    change()
    before, mode = OUT.read_text(), OUT.stat().st_mode
    with pytest.raises(InputError, match=f"{cause}.*--force"):
        write("second")
    assert OUT.read_text() == before
    write("second", force=True)
    assert (OUT.read_text(), OUT.stat().st_mode) == ("second", mode)


def test_the_same_input_may_have_been_moved_or_edited():
    OUT.touch()
    write("first", named=[A])
    A.write_text("corrected")
    write("second", named=[A])
    write("third", A.rename("moved.csv"), named=[Path("moved.csv")])
    assert OUT.read_text() == "third"
    with pytest.raises(InputError, match="other input"):
        write("fourth", B, named=[B])


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_an_input_is_never_replaced_under_any_name(link):
    link(OUT, A)
    with pytest.raises(InputError, match="also an input"):
        write("result", force=True)
    assert A.read_text() == "a"


@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
def test_links_and_permissions_are_kept(link):
    link(OUT, B)
    B.chmod(0o640)
    write("first", force=True)
    write("second")
    assert OUT.samefile(B) and B.read_text() == "second" and B.stat().st_mode & 0o777 == 0o640


def test_a_pipe_is_written_to_and_stays_a_pipe():
    os.mkfifo(OUT)
    with os.fdopen(os.open(OUT, os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        write("result")
        assert pipe.read() == "result" and OUT.is_fifo()


@pytest.mark.parametrize(("out", "cause"), [(".", "is a folder"), ("b.csv/x", "not a writable")])
def test_an_impossible_place_is_refused_before_the_work(out, cause):
    with pytest.raises(InputError, match=cause):
        Outputs(force=True).claim(Path(out))


def test_a_file_saved_during_the_work_is_kept():
    outputs = Outputs([A])
    outputs.claim(OUT)
    OUT.write_text("mine")
    with pytest.raises(InputError, match="--force"):
        outputs.write_text(OUT, "result")


def test_a_failed_write_leaves_the_old_file_and_no_other():
    with pytest.raises(OSError, match="full"), replacing(B) as scratch:
        scratch.write_text("half")
        raise OSError("the disk is full")
    assert B.read_text() == "b" and sorted(Path().iterdir()) == [A, B]


def test_a_plot_replaces_a_plot_but_not_a_photo():
    def plot(*arguments):
        return CliRunner().invoke(app, ["plan", *arguments, "--plot", "x.svg"])

    Path("x.svg").write_text("photo")
    assert "--force" in str(plot("Yes.").exception) and Path("x.svg").read_text() == "photo"
    assert plot("Yes.", "--force").exit_code == plot("Never.").exit_code == 0
    assert "Never." in Path("x.svg").read_text()
