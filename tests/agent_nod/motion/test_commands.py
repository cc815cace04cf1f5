import csv
import io
import json
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from distributed import LocalCluster
from typer.testing import CliRunner

from agent_nod.cli import app
from agent_nod.motion.jobs import Workers
from agent_nod.motion.studies.study import read_study
from agent_nod.planning.style import load_style
from agent_nod_bridge import InputError

QUICK = ["--ensemble", 2, "--jobs", 1]


def motion(*arguments):
    """Run a command in this process, which saves its imports; return what it printed."""
    result = CliRunner().invoke(app, ["motion", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def annotations(eaf):
    root = ElementTree.fromstring(eaf)
    times = {s.get("TIME_SLOT_ID"): int(s.get("TIME_VALUE")) for s in root.iter("TIME_SLOT")}
    return [
        (times[a.get("TIME_SLOT_REF1")], times[a.get("TIME_SLOT_REF2")], a[0].text)
        for a in root.iter("ALIGNABLE_ANNOTATION")
    ]


@pytest.fixture
def videos(tmp_path, clip):
    (tmp_path / "videos").mkdir()
    for name in ("a.mp4", "c.mp4"):
        shutil.copy(clip, tmp_path / "videos" / name)
    return tmp_path / "videos"


@pytest.fixture(scope="module")
def study(tmp_path_factory, make):
    """12 couples, and 4 people alone. The warmer someone is, the more they nod."""
    folder = tmp_path_factory.mktemp("study")
    lines = ["Recording;Side;Person;Warmth;Notes"]
    for index in range(28):
        recording = f"r{index // 2}" if index < 24 else f"alone{index}"
        side, warmth = ("left", "right")[index % 2], index * 5 % 9
        kinds = np.random.default_rng(index).permutation(
            ["nod"] * warmth + ["shake"] * (10 - warmth)
        )
        make.save_csv(folder / f"{recording}.{side}.csv", "time,vx,vy", *make.bursts(kinds, index))
        lines.append(f"{recording}.mp4;{side.title()};p{index};{warmth},5;fine")
    (folder / "table.csv").write_text("\n".join(lines))
    return folder


def test_one_bad_video_does_not_stop_the_rest(cli, tmp_path, videos):
    (videos / "b.mp4").write_text("not a video")
    result = cli("motion", "track", videos, "--out", tmp_path / "out")
    assert result.returncode == 1
    assert [row["track"] for row in rows_of(result.stdout)] == ["a", "c"]
    assert result.stderr.count("\n") == 1 and "b.mp4 is damaged" in result.stderr
    assert (tmp_path / "out" / "c.csv").read_text().startswith("time,vx,vy,radial,rotational")


def test_a_second_run_redoes_only_what_is_missing_or_changed(tmp_path, videos):
    def redone(*options):
        tracks = [tmp_path / "a.csv", tmp_path / "c.csv"]
        for track in filter(Path.exists, tracks):
            os.utime(track, (0, 0))
        assert len(rows_of(motion("track", videos, "--out", tmp_path, *options))) == 2
        return [track.stat().st_mtime > 0 for track in tracks]

    redone()
    (tmp_path / "a.csv").write_text("edited")
    (tmp_path / "c.csv").unlink()
    assert redone() == [False, True]
    assert redone("--force") == [True, False]
    assert redone("--size-tolerance", 0.3) == [True, True]


def test_another_days_video_never_replaces_a_track(tmp_path, videos, make, face, caplog):
    motion("track", videos / "a.mp4", "--out", tmp_path)
    first = (tmp_path / "a.csv").read_bytes()
    moved = videos.rename(tmp_path / "day1")
    motion("track", moved / "a.mp4", "--out", tmp_path, "--size-tolerance", 0.21)
    videos.mkdir()  # a camera's card, mounted at the same place the next day
    make.save_video(videos / "a.mp4", [face] * 40)
    assert CliRunner().invoke(app, ["motion", "track", f"{videos}", f"--out={tmp_path}"]).exit_code
    assert "a.csv was made from other input" in caplog.text and "--force" in caplog.text
    assert (tmp_path / "a.csv").read_bytes() == first
    motion("track", videos, "--out", tmp_path, "--force")
    assert len(rows_of((tmp_path / "a.csv").read_text())) == 40


@pytest.mark.parametrize("edited", [False, True])
def test_tracks_of_the_first_release_are_renewed_unless_edited(tmp_path, clip, edited):
    released = Path(__file__).parents[2] / "fixtures" / "released" / "tracks"
    out = shutil.copytree(released, tmp_path / "out")
    receipt = json.loads((out / ".tracked" / "clip.json").read_text())
    options = receipt["made_from"].split(maxsplit=3)[3]
    receipt["made_from"] = f"clip.mp4 {clip.stat().st_size} {clip.stat().st_mtime_ns} {options}"
    (out / ".tracked" / "clip.json").write_text(json.dumps(receipt))
    os.utime(out / ".tracked" / "clip.json", (2, 2))
    os.utime(out / "clip.csv", (1, 3 if edited else 1))
    result = CliRunner().invoke(app, ["motion", "track", str(clip), "--out", str(out)])
    assert (result.exit_code, (out / "clip.csv").stat().st_mtime == 3) == (edited, edited)


def test_long_and_undecodable_names_and_strays_stop_nothing(tmp_path, clip):
    stems = ["n" * 250 + "1", "n" * 250 + "2", os.fsdecode(b"caf\xe9")]
    for stem in stems:
        shutil.copy(clip, tmp_path / f"{stem}.mp4")
    tracks = tmp_path / "tracks"
    listed = rows_of(motion("track", tmp_path, "--out", tracks, "--jobs", 1))
    assert [row["track"] for row in listed] == ["caf\\xe9", *stems[:2]]
    assert {path.stem for path in tracks.glob("*.csv")} == set(stems)
    for stray in ("~$ratings.xlsx", "README.csv", "ratings.csv"):
        (tracks / stray).write_text("recording,side,person")
    motion("style", tracks, "--out", tmp_path / "me.json")
    assert load_style(tmp_path / "me.json").source.startswith("Learnt from 6 nods")


def test_kinemes_take_long_and_undecodable_names(tmp_path, study):
    for stem in ("n" * 250 + "1", "n" * 250 + "2", os.fsdecode(b"caf\xe9")):
        shutil.copy(study / "r0.left.csv", tmp_path / f"{stem}.csv")
    motion("kinemes", tmp_path, "--out", tmp_path / "k", *QUICK)
    assert len(list(tmp_path.glob("k/elan/*.eaf"))) == 3
    assert "caf\\xe9" in (tmp_path / "k" / "events.csv").read_text()


@pytest.mark.parametrize(
    ("command", "out", "file"),
    [("nods", "x.eaf", ""), ("style", "take1.mp4", ""), ("kinemes", "study", "events.csv")],
)
def test_a_command_keeps_users_files_and_other_results(tmp_path, study, command, out, file):
    def run(track, *options):
        quick = QUICK if command == "kinemes" else []
        motion(command, study / track, "--out", tmp_path / out, *quick, *options)

    path = tmp_path / out / file
    path.parent.mkdir(exist_ok=True)
    path.write_text("mine")
    with pytest.raises(InputError, match=r"no record of writing it.*--force"):
        run("r2.left.csv")
    assert [each.read_text() for each in tmp_path.rglob("*") if each.is_file()] == ["mine"]
    run("r2.left.csv", "--force")
    run("r2.left.csv")
    with pytest.raises(InputError, match="other input"):
        run("r1.left.csv")


def test_kinemes_beside_their_tracks_run_again_and_leave_nothing_stale(tmp_path, study):
    for name in ("r0.left", "r1.left", "r2.left"):
        shutil.copy(study / f"{name}.csv", tmp_path)
    motion("kinemes", tmp_path, "--out", tmp_path, *QUICK)
    (tmp_path / "r0.left.csv").unlink()
    (tmp_path / "r1.left.csv").unlink()
    (tmp_path / "elan" / "r1.left.kinemes.eaf").write_text("annotated")
    motion("kinemes", tmp_path, "--out", tmp_path, *QUICK)
    assert sorted(path.name[:2] for path in tmp_path.glob("elan/*.eaf")) == ["r1", "r2"]


def test_tracking_never_replaces_someone_elses_file(videos):
    (videos / "a.csv").write_text("frame, timestamp")
    assert CliRunner().invoke(app, ["motion", "track", str(videos), "--out", str(videos)]).exit_code
    assert (videos / "a.csv").read_text() == "frame, timestamp" and (videos / "c.csv").exists()


def test_a_cluster_gives_the_same_results(tmp_path, videos, study):
    tracks = sorted(study.glob("r[01].*"))
    motion("track", videos, "--out", tmp_path / "here")
    motion("kinemes", *tracks, "--out", tmp_path / "here", *QUICK)
    with LocalCluster(
        n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        there = ["--out", tmp_path / "there", "--scheduler", cluster.scheduler_address]
        motion("track", videos, *there)
        motion("kinemes", *tracks, *there, *QUICK)
        assert cluster.scheduler.n_tasks >= 3
    for name in ("a.csv", "c.csv", "events.csv"):
        assert (tmp_path / "there" / name).read_text() == (tmp_path / "here" / name).read_text()


def test_processes_keep_the_order():
    assert list(Workers(jobs=2).map(abs, range(0, -9, -1), "", slow=True)) == list(range(9))


def test_nods_from_a_video_and_from_its_track_agree_in_every_format(tmp_path, clip):
    motion("track", clip, "--out", tmp_path)
    nods = json.loads(motion("nods", clip, "--format", "json"))
    assert [nod["kind"] for nod in nods] == ["nod", "nod"]
    assert json.loads(motion("nods", tmp_path / "clip.csv", "--format", "json")) == nods
    assert [float(row["end"]) for row in rows_of(motion("nods", clip))] == [n["end"] for n in nods]
    motion("nods", clip, "--out", tmp_path / "clip.eaf")
    eaf = (tmp_path / "clip.eaf").read_text()
    assert annotations(eaf) == [
        (round(n["start"] * 1e3), round(n["end"] * 1e3), "nod") for n in nods
    ]
    assert clip.resolve().as_uri() in eaf


def test_kinemes_are_learnt_exported_and_applied(tmp_path, study):
    track = shutil.copy(study / "r2.left.csv", tmp_path / "=a&b.csv")
    motion("kinemes", track, study / "r0.right.csv", "--size", 2, "--out", tmp_path / "k", *QUICK)
    events = rows_of((tmp_path / "k" / "events.csv").read_text())
    own = [event for event in events if event["recording"] == "'=a&b"]
    assert {event["description"].split()[-1] for event in own} == {"nod", "shake"}
    placed = annotations((tmp_path / "k" / "elan" / "=a&b.kinemes.eaf").read_text())
    assert len(placed) == len(own) and (np.diff([a[:2] for a in placed]) > 0).all()
    assert (np.diff(np.ravel([a[:2] for a in placed])) >= 0).all()
    report = (tmp_path / "k" / "report.html").read_text(encoding="utf-8")
    assert report.count("<polyline") == 8 and "=a&amp;b" in report and "http" not in report

    motion("kinemes", track, "--kinemes", tmp_path / "k", "--out", tmp_path / "again")
    first, again = (rows_of((tmp_path / d / "histograms.csv").read_text()) for d in ("k", "again"))
    assert again == first[:1]


def test_classify_holds_out_pairs_or_people(study):
    command = ["classify", study / "table.csv", "--tracks", study, "--rating", "warmth", *QUICK]
    by_pair, by_person = (
        json.loads(motion(*command, "--sizes", "2-3", "--format", "json", *more))
        for more in ([], ["--hold-out", "person"])
    )
    assert by_pair["folds"] < by_person["folds"] == 14
    assert by_pair["nested_vote"]["accuracy"] > 0.9
    assert "nested vote" in motion(*command, "--sizes", 2)


def test_similarity_of_a_table_and_of_two_tracks(study, caplog):
    caplog.set_level("INFO")
    command = ["similarity", study / "table.csv", "--tracks", study, *QUICK]
    result = json.loads(motion(*command, "--format", "json"))
    assert len(result["pairs"]) == 12 and "from 4 tracks outside the pairs" in caplog.text
    assert [(each["rating"], each["people"]) for each in result["correlations"]] == [("warmth", 24)]
    assert "100 shuffles of the pairs" in motion(*command)
    assert "mean change" in motion("similarity", *study.glob("r2.*"), *QUICK)


def test_people_who_share_a_partner_are_held_out_together(tmp_path, study):
    rows = "r0,left,ann\nr0,right,bo\nr1,left,cy\nr1,right,Bo\nr2,left,di\n"
    (tmp_path / "t.csv").write_text("recording,side,person\n" + rows)
    assert read_study(tmp_path / "t.csv", study).pairs.tolist() == [0, 0, 0, 0, 1]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("r0,top,a,1", "line 2: .* no track named r0.top.csv"),
        ("r0,left,a,1\nr0,left,b,2", "line 3: r0.left is already on line 2"),
        ("r0,left,,1", "line 2: the recording or the person is empty"),
        ("r0,left,a,high", "line 2: warmth is 'high'"),
    ],
)
def test_a_fault_in_the_table_is_named(tmp_path, study, rows, cause):
    (tmp_path / "t.csv").write_text(f"recording,side,person,warmth\n{rows}\n")
    with pytest.raises(InputError, match=cause):
        motion("classify", tmp_path / "t.csv", "--tracks", study, "--rating", "warmth")


def test_a_style_from_a_video(tmp_path, clip):
    motion("style", clip, "--out", tmp_path / "me.json", "--note", "Me.")
    source = load_style(tmp_path / "me.json").source
    assert source.startswith("Learnt from 2 nods in 4 s.") and source.endswith("Me.")


@pytest.mark.parametrize("command", ["nods", "style", "kinemes"])
def test_no_output_replaces_an_input(tmp_path, study, command):
    track = shutil.copy(study / "r0.left.csv", tmp_path / "events.csv")
    with pytest.raises(InputError, match="also an input"):
        motion(command, track, "--out", tmp_path if command == "kinemes" else track, "--force")


def test_every_real_head_track(tmp_path, data):
    tracks = data / "tracks"
    inputs = [tracks / "facsvatar", tracks / "pyfeat_openface", *tracks.glob("*/*.poses_rad")]
    motion("kinemes", *inputs, "--fps", 25, "--radians", "--out", tmp_path, *QUICK)
    histograms = rows_of((tmp_path / "histograms.csv").read_text())
    assert len(histograms) == 8 and sum(int(row["events"]) > 0 for row in histograms) >= 6
