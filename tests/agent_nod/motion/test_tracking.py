import shutil
import subprocess

import cv2
import numpy as np
import pytest

from agent_nod.motion.tracking.face_tracks import Tracking, track_video
from agent_nod.motion.tracking.xiao_tracker import reject_outliers
from agent_nod_bridge import InputError

TIME = np.arange(75) / 25
X, Y = 10 * np.sin(2 * np.pi * 0.7 * TIME), 6 * np.sin(2 * np.pi * 2 * TIME)


def pixels_a_second(face_track):
    return face_track.columns("vx", "vy") * face_track.columns("face_width")


def assert_recovers(found, path, time=TIME, gain=0.1):
    truth, found = np.diff(path) / np.diff(time), found[1:]
    assert np.corrcoef(found, truth)[0, 1] > 0.98
    assert found @ truth / (truth @ truth) == pytest.approx(1, abs=gain)


@pytest.mark.parametrize("picture", ["face", "real_face"])
@pytest.mark.parametrize(("method", "gain"), [("fast", 0.1), ("paper", 0.4)])
def test_a_known_path_is_recovered(tmp_path, make, request, picture, method, gain):
    image = request.getfixturevalue(picture)
    video = make.save_video(tmp_path / "v.mp4", map(make.moved, [image] * 75, X, Y))
    (found,) = track_video(video, Tracking(method=method))
    assert_recovers(pixels_a_second(found)[:, 0], X, gain=gain)
    assert_recovers(pixels_a_second(found)[:, 1], Y, gain=gain)
    assert found.quality.passes_screen


def test_a_violent_nod_is_not_a_cut(tmp_path, make, real_face):
    image = np.pad(real_face, 40, mode="edge")
    video = make.save_video(tmp_path / "v.mp4", (make.moved(image, y=9 * y) for y in Y))
    assert_recovers(pixels_a_second(track_video(video)[0])[:, 1], 9 * Y)


def test_radial_is_outward_and_rotational_is_clockwise(tmp_path, make, face):
    images = (make.moved(face, clockwise=x, zoom=1 + y / 100) for x, y in zip(X, Y, strict=True))
    (found,) = track_video(make.save_video(tmp_path / "v.mp4", images))
    assert np.corrcoef(found.rows[1:, 3], np.diff(Y))[0, 1] > 0.95
    assert np.corrcoef(found.rows[1:, 4], np.diff(X))[0, 1] > 0.95


def test_true_timestamps_are_used(tmp_path, make, face):
    times = np.cumsum([0] + [0.02] * 40 + [0.08] * 30)
    path = 8 * np.sin(2 * np.pi * times)
    video = make.save_video(tmp_path / "v.mp4", (make.moved(face, y=y) for y in path), times)
    (found,) = track_video(video)
    np.testing.assert_allclose(found.rows[:, 0], times, atol=1e-3)
    assert_recovers(pixels_a_second(found)[:, 1], path, times)


@pytest.mark.parametrize("degrees", [90, 180, -90])
def test_the_rotation_flag_is_obeyed(tmp_path, make, face, degrees):
    images = (np.rot90(make.moved(face, y=y), -degrees // 90) for y in Y)
    video = make.save_video(tmp_path / "v.mp4", images, rotation=degrees)
    assert_recovers(pixels_a_second(track_video(video)[0])[:, 1], Y)


def test_a_real_sideways_clip_matches_its_original(data):
    upright, sideways = (
        track_video(data / "video" / name)[0].rows
        for name in ("talking-1.mp4", "talking-1-phone-rotation.mp4")
    )
    for column in (1, 2):
        assert np.corrcoef(upright[:, column], sideways[:, column])[0, 1] > 0.98


@pytest.fixture(scope="module")
def two_faces(tmp_path_factory, make, face):
    """The left one shakes and the right one nods."""
    images = (
        np.hstack([make.moved(face, x=x), make.moved(face, y=y)]) for x, y in zip(X, Y, strict=True)
    )
    return make.save_video(tmp_path_factory.mktemp("two") / "two.mp4", images)


@pytest.mark.parametrize(
    ("faces", "names"), [("split", ["two.left", "two.right"]), ("each", ["two.face0", "two.face1"])]
)
def test_two_faces_are_tracked_apart(two_faces, faces, names):
    left, right = track_video(two_faces, Tracking(faces))
    assert [left.name, right.name] == names
    assert_recovers(pixels_a_second(left)[:, 0], X)
    assert_recovers(pixels_a_second(right)[:, 1], Y)
    assert np.abs(pixels_a_second(right)[:, 0]).mean() < 3


def test_one_face_of_two_can_be_chosen(two_faces):
    assert_recovers(pixels_a_second(track_video(two_faces, Tracking(1))[0])[:, 1], Y)
    with pytest.raises(InputError, match="no face 2; it has 2"):
        track_video(two_faces, Tracking(2))


@pytest.mark.parametrize("change", ["tilted", "small"])
def test_hard_faces_are_found(tmp_path, make, real_face, change):
    image = make.moved(real_face, clockwise=40, zoom=0.8)
    if change == "small":
        image = np.pad(cv2.resize(real_face, (72, 72), interpolation=cv2.INTER_AREA), 300)
    video = make.save_video(tmp_path / "v.mp4", (make.moved(image, y=y / 2) for y in Y))
    assert_recovers(pixels_a_second(track_video(video)[0])[:, 1], Y / 2, gain=0.2)


@pytest.mark.parametrize("shift", [8, 90])
def test_a_cut_is_not_motion(tmp_path, make, face, shift):
    video = make.save_video(tmp_path / "v.mp4", [face] * 50 + [make.moved(face, shift)] * 50)
    (found,) = track_video(video)
    assert np.nanmax(np.abs(found.rows[:, 1:3])) < 0.05
    assert np.flatnonzero(np.isnan(found.rows[:, 1])).tolist() == [50]


@pytest.mark.parametrize("method", ["fast", "paper"])
def test_a_stretch_with_no_face_is_missing_not_still(tmp_path, make, face, method):
    images = [face] * 15 + [np.full_like(face, 90)] * 40 + [face] * 25
    (found,) = track_video(
        make.save_video(tmp_path / "v.mp4", images, fps=10), Tracking(method=method)
    )
    missing = np.isnan(found.rows[:, 1])
    assert missing[15:55].all()
    assert not missing[:15].any() and not missing[66:].any()
    assert not found.quality.passes_screen
    found.save(tmp_path / "v.csv")
    assert "\n2,,,,,,,,,,\n" in (tmp_path / "v.csv").read_text()


def test_a_face_that_fades_away_is_missing_too(tmp_path, make, face):
    other = cv2.blur(face, (61, 61))
    images = [
        cv2.addWeighted(face, 1 - w, other, w, 0) for w in np.clip(np.arange(-20, 70) / 20, 0, 1)
    ]
    (found,) = track_video(make.save_video(tmp_path / "v.mp4", images, fps=10))
    assert np.isfinite(found.rows[:12, 1]).all() and np.isnan(found.rows[42:, 1]).all()


def test_outliers_in_size_and_place_are_rejected():
    usual = [(frame, 100 + frame, 100, 79 + frame % 3) for frame in range(20)]
    odd = [(20, 100, 100, 100), (21, 100, 100, 60), (22, 200, 100, 80), (23, 100, 150, 80)]
    kept = reject_outliers(np.array(usual + odd, float), 0.2)
    assert kept[:, 0].tolist() == list(range(20))


def test_no_face_is_an_error(tmp_path, make, face):
    with pytest.raises(InputError, match=r"no face found in .*v\.mp4"):
        track_video(make.save_video(tmp_path / "v.mp4", [np.full_like(face, 90)] * 10))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv"])
@pytest.mark.parametrize("share", [0, 0.6])
def test_a_damaged_file_is_an_error(tmp_path, make, face, suffix, share):
    video = make.save_video(tmp_path / f"v{suffix}", (make.moved(face, x) for x in X), fps=10)
    video.write_bytes(video.read_bytes()[: int(share * video.stat().st_size)])
    with pytest.raises(InputError, match="damaged"):
        track_video(video)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="needs ffmpeg")
@pytest.mark.parametrize(
    "encoding", ["-c:v libx264 -bf 3 v.avi", "v.ts", "-pix_fmt yuv420p10le v.mkv", "v.h264"]
)
def test_other_containers_give_the_same_track(tmp_path, clip, encoding):
    subprocess.run(
        ["ffmpeg", "-v", "error", "-i", clip, "-q", "2", *encoding.split()], cwd=tmp_path
    )
    original, copy = (track_video(v)[0].rows for v in (clip, tmp_path / encoding.split()[-1]))
    np.testing.assert_allclose(copy[:, 0], original[:, 0], atol=0.005)
    assert np.corrcoef(copy[:, 2], original[:, 2])[0, 1] > 0.98


def test_a_file_that_is_not_yunet_is_refused(clip):
    with pytest.raises(InputError, match="not a YuNet model"):
        track_video(clip, Tracking(detector=clip))


def test_every_real_clip(data):
    for video in sorted((data / "video").glob("*.*")):
        if video.stem == "no-face":
            with pytest.raises(InputError, match="no face"):
                track_video(video)
            continue
        (found,) = track_video(video)
        seen = np.isfinite(found.rows[:, 1])
        if video.stem == "variable-rate-face-then-none":
            assert seen[:70].all() and not seen[75:].any()
        else:
            assert seen.mean() > 0.6, video.name
