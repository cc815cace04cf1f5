"""`motion nods`, as someone uses it who wants to check what it found."""

import json
import shutil

import av
import cv2
import numpy as np
import pytest
from pympi.Elan import Eaf
from typer.testing import CliRunner

from agent_nod.cli import app
from agent_nod_bridge import InputError

STARTS = np.arange(3, 58, 5)


def nods(*arguments, status=0):
    result = CliRunner().invoke(
        app, ["motion", "nods", *map(str, arguments)], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result.stdout


@pytest.fixture
def tracks(tmp_path, make):
    """Two people in one recording. The left one nods clearly and faintly in turn."""
    time, folder = np.arange(1500) / 25, tmp_path / "tracks"
    folder.mkdir()
    noise = np.random.default_rng(0).normal(0, 0.3, (2, 1500))
    left = make.nodding(time, STARTS[::2], 8, 2.5, 2) + make.nodding(
        time, STARTS[1::2], 2.2, 2.5, 2
    )
    for side, pitch in (("left", left), ("right", make.nodding(time, [20], 6))):
        make.save_csv(
            folder / f"s01.{side}.csv", "time,yaw,pitch", time, noise[0], noise[1] + pitch
        )
    return folder


def annotated(path, tiers, media=None, origin=None):
    eaf = Eaf()
    for tier, starts in tiers.items():
        eaf.add_tier(tier)
        for start in starts:
            eaf.add_annotation(tier, int(1000 * start), int(1000 * start) + 800, "nod")
    if media:
        eaf.add_linked_file(f"file:///elsewhere/{media}", f"./{media}", "video/mp4", origin)
    eaf.to_file(str(path))
    return path


def test_many_inputs_and_a_bad_one(tracks, tmp_path):
    (tracks / "bad.csv").write_text("time,pitch,yaw\n0,high,0")
    found = json.loads(nods(tracks, "--format", "json", status=1))
    assert [nod["recording"] for nod in found] == ["s01.left"] * 11 + ["s01.right"]
    nods(
        tracks, "--out", tmp_path / "each", "--format", "eaf", "--plot", tmp_path / "each", status=1
    )
    assert len(list(tmp_path.glob("each/s01.*.eaf"))) == len(list(tmp_path.glob("each/*.png"))) == 2


def test_the_suggested_sensitivity_gives_what_it_promised(tracks, tmp_path):
    mine = annotated(tmp_path / "s01.eaf", {"head@left": STARTS[::2], "head@right": [19.8]})
    command = [tracks, "--against", mine, "--format", "json"]
    first = json.loads(nods(*command))
    assert (first["labelled"], first["found"], first["recall"]) == (7, 12, 1)
    assert first["suggested"] < 1 and first["recordings"]["s01.right"]["f1"] == 1
    assert json.loads(nods(*command, "--sensitivity", first["suggested"]))["f1"] > 0.9
    assert "Precision 0.58, recall 1.00" in nods(tracks, "--against", mine)


def test_whose_tier_is_never_guessed(tracks, tmp_path):
    mine = annotated(tmp_path / "mine.eaf", {"Ana": STARTS, "Bo": [19.8]})
    with pytest.raises(InputError, match="any of ana, bo; choose their tier with --head"):
        nods(tracks / "s01.left.csv", "--against", mine)
    assert "F1 1.00" in nods(tracks / "s01.left.csv", "--against", mine, "--head", "Ana")


def test_a_plain_list_of_times_will_do(tracks, tmp_path):
    (tmp_path / "mine.csv").write_text("start,end\n20,20.4\n30,31\n")
    assert "recall 0.50" in nods(tracks / "s01.right.csv", "--against", tmp_path / "mine.csv")


def test_tiers_are_added_to_a_copy_that_loses_nothing(tmp_path, clip):
    video = shutil.copy(clip, tmp_path / "clip.mp4")
    mine = annotated(tmp_path / "mine.eaf", {"nods": [0.4]}, "clip.mp4", origin=500)
    mine.write_text(
        mine.read_text().replace("<ALIGNABLE_ANNOTATION", '<ALIGNABLE_ANNOTATION CVE_REF="c"')
    )
    before, copy = mine.read_bytes(), tmp_path / "out" / "copy.eaf"
    nods(video, "--add-to", mine, "--out", copy)
    eaf = Eaf(str(copy))
    assert eaf.get_annotation_data_for_tier("nods") == [(400, 1200, "nod")]
    added = eaf.get_annotation_data_for_tier("nods amplitude (agent-nod)")
    assert [each[0] for each in added] == pytest.approx([500, 2100], abs=80)
    assert [float(each[2]) for each in added] == pytest.approx([6, 6], rel=0.3)
    assert [link["RELATIVE_MEDIA_URL"] for link in eaf.media_descriptors] == ["../clip.mp4"]
    assert 'CVE_REF="c"' in copy.read_text() and mine.read_bytes() == before
    assert "Precision 0.50, recall 1.00" in nods(video, "--against", copy)
    with pytest.raises(InputError, match="also an input"):
        nods(video, "--add-to", mine, "--out", mine, "--force")


def test_the_plot_and_the_video_mark_the_nods(tmp_path, clip):
    nods(clip, "--video", tmp_path / "v.mp4", "--plot", tmp_path / "p.png")
    with av.open(str(tmp_path / "v.mp4")) as container:
        frames = [
            frame.to_ndarray(format="rgb24")[:500].astype(int) for frame in container.decode()
        ]
    blue = [(frame[..., 2] - frame[..., 0] > 100).any() for frame in frames]
    assert len(blue) == 100 and blue[31] and blue[71] and not any(blue[:20] + blue[42:60])
    row = cv2.imread(str(tmp_path / "p.png")).astype(int)[150]
    assert 0.15 < np.mean(row[:, 0] - row[:, 2] > 20) < 0.35  # a quarter of the time is shaded


def test_a_quiet_video_that_loses_its_face_keeps_its_sound(tmp_path, data):
    nods(data / "video" / "variable-rate-face-then-none.mov", "--video", tmp_path / "v.mp4")
    with av.open(str(tmp_path / "v.mp4")) as container:
        picture, sound = (float(each.duration * each.time_base) for each in container.streams)
    assert picture > 6 and sound == pytest.approx(picture, abs=0.2)
