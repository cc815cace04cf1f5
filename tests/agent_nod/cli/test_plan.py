import csv
import json
import subprocess
import sys
from pathlib import Path

import msgspec
import numpy as np
import pytest
import soundfile

from agent_nod.cli.lines import parse_line, read_lines
from agent_nod_bridge import InputError

TEXT = "Yes, that is a really good idea."


def test_the_table_shows_the_nod(cli):
    header, first, *rest = cli("plan", TEXT, "--explain").stdout.splitlines()
    assert header.split() == ["start", "word", "pos", "marks", "act", "hmm", "score", "gesture"]
    assert "INTJ" in first
    assert "(agree)" in first
    assert len(rest) == 6


def test_the_curve_peaks_at_the_stroke_and_rests_at_both_ends(cli, planner):
    rows = list(csv.DictReader(cli("plan", TEXT, "--format", "curve", "--fps", 100).stdout.split()))
    nod = planner.plan(TEXT).gestures[0]
    peak = max(rows, key=lambda row: float(row["pitch"]))
    assert float(peak["time"]) == pytest.approx(nod.stroke, abs=0.01)
    assert float(peak["pitch"]) == pytest.approx(nod.amplitude, rel=0.01)
    assert float(rows[0]["pitch"]) == float(rows[-1]["pitch"]) == 0


def test_one_plan_a_line(cli, planner):
    lines = '\ufeff{"text": "Café?", "note": 1}\r\n\r\n{"text": "No.", "gain": 2}\r\n{"text": 5}\n'
    result = cli("plan", "--input", "-", "--format", "json", input=lines)
    expected = [planner.plan("Café?"), planner.plan("No.", gain=2)]
    assert result.stdout.splitlines() == [msgspec.json.encode(p).decode() for p in expected]
    assert result.returncode == 1
    assert "line 4" in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "cp1252"])
def test_lines_read_alike_in_windows_encodings(tmp_path, monkeypatch, encoding):
    lines = ['{"text": "Café, it’s open."}', "", '"Naïve."']
    (tmp_path / "lines").write_bytes("\r\n".join([*lines, ""]).encode(encoding))
    assert list(read_lines(tmp_path / "lines")) == lines
    with (tmp_path / "lines").open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        assert list(read_lines(Path("-"))) == lines


@pytest.mark.parametrize("field", ["gian", "Rate", "hold", "final", "fps", "format"])
def test_a_lines_option_is_never_passed_over(field):
    with pytest.raises(InputError, match=field):
        parse_line(json.dumps({"text": "Yes.", field: 2}), Path(), table=True)


def test_timings_and_a_plot(cli, tmp_path):
    marks = '{"time": 2000, "type": "word", "start": 0, "end": 3, "value": "Yes"}\n'
    (tmp_path / "marks").write_text(marks)
    arguments = "--timings", tmp_path / "marks", "--plot", tmp_path / "plot.png", "--format", "json"
    plan = json.loads(cli("plan", "Yes!", *arguments).stdout)
    assert plan["words"][0].keys() == {"text", "start", "end"}
    assert 2 < plan["gestures"][0]["stroke"] < 2.4
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


def test_out_takes_text_by_its_suffix_and_loses_nothing(cli, planner, tmp_path):
    lines, out = tmp_path / "lines.jsonl", tmp_path / "plans.JSON"
    lines.write_text('"Café?"\n"No."\n', encoding="utf-8")
    assert cli("plan", "--input", lines, "--out", out).stdout == ""
    written = out.read_bytes()
    assert written.splitlines() == [msgspec.json.encode(planner.plan(t)) for t in ("Café?", "No.")]
    lines.write_text('"Yes."\n5\n')
    assert "line 2" in cli("plan", "--input", lines, "--out", out).stderr
    assert "other input" in cli("plan", "Yes.", "--out", out).stderr
    assert "also an input" in cli("plan", "--input", lines, "--out", lines, "--force").stderr
    assert out.read_bytes() == written


@pytest.mark.parametrize(
    "arguments",
    [
        ["plan"],
        ["plan", "hi", "--rate", "9"],
        ["plan", "hi", "--rate", "fast"],
        ["plan", "hi", "--style", "nobody"],
        ["plan", "--input", "missing.jsonl"],
        ["plan", "hi", "--out", "clip.fbx"],
        ["plan", "hi", "--out", "clip.glb", "--format", "json"],
        ["plan", "--input", "-", "--out", "clip.glb"],
        ["train", "missing", "--out", "model"],
        ["sing"],
    ],
    ids=" ".join,
)
def test_a_mistake_gives_one_line(cli, tmp_path, arguments):
    result = cli(*arguments, cwd=tmp_path)
    assert result.returncode != 0
    assert result.stdout == ""
    assert result.stderr.startswith("error: ")
    assert result.stderr.count("\n") == 1


def test_help_and_the_bridge_import_nothing_heavy():
    code = "import sys, agent_nod.cli; print({'numpy', 'spacy', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_audio_from_a_stereo_file_with_and_without_its_text(cli, tmp_path, voice):
    soundfile.write(tmp_path / "voice.flac", np.c_[voice.samples, voice.samples / 2], voice.rate)
    lines = [{"text": voice.text, "audio": "voice.flac"}, {"audio": "voice.flac", "rate": 4}]
    (tmp_path / "lines").write_text("\n".join(map(json.dumps, [*lines, {"audio": "lines"}])))
    result = cli("plan", "--input", tmp_path / "lines", "--format", "json")
    spoken, alone = map(json.loads, result.stdout.splitlines())
    voice.check(spoken["words"], spoken["gestures"])
    assert "line 3: cannot read" in result.stderr
    table = cli(
        "plan", "--audio", tmp_path / "voice.flac", "--rate", 4, "--plot", tmp_path / "a.png"
    )
    assert table.stdout.count("nod (emphasis)") == len(alone["gestures"]) > 0
