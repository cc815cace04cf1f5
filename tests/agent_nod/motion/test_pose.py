"""Angles from video, against a frame that is turned along a known path."""

import numpy as np
import pytest
from scipy.signal import butter, sosfiltfilt

from agent_nod.motion.inputs import Reading, read_track
from agent_nod.motion.nods import find_nods
from agent_nod.motion.tracking.face_tracks import Tracking, track_video

TIME = np.arange(75) / 25
PATH = np.sin(2 * np.pi * np.outer(TIME, [1.3, 0.7, 0.4])) * [6, 10, 8]
WIDTHS = {"face": 100, "real_face": 160}


@pytest.fixture
def filmed(tmp_path, make):
    def filmed(images, **tracking):
        return track_video(make.save_video(tmp_path / "v.mp4", images), Tracking(**tracking))[0]

    return filmed


def angles(found):
    return found.columns("pitch", "yaw", "roll")


@pytest.mark.parametrize(
    ("picture", "method"), [("face", "fast"), ("real_face", "fast"), ("face", "paper")]
)
def test_turns_are_told_from_sway(filmed, make, request, picture, method):
    image, sway = request.getfixturevalue(picture), 12 * np.sin(np.outer(TIME, [3, 5]))
    images = (make.turned(image, *pose, WIDTHS[picture]) for pose in PATH)
    found = angles(filmed(map(make.moved, images, *sway.T), method=method))
    for ours, true in zip(found[1:].T, PATH[1:].T, strict=True):
        assert np.corrcoef(ours, true)[0, 1] > 0.95
        assert ours.std() == pytest.approx(true.std(), rel=0.25)


@pytest.mark.parametrize("picture", WIDTHS)
def test_a_bumped_camera_turns_no_head(filmed, make, request, picture):
    image, bump = request.getfixturevalue(picture), make.nodding(TIME, [0.5, 1.7], 14, 3, 2)
    found = filmed(make.moved(image, y / 3, y, zoom=1 + y / 300) for y in bump)
    assert np.ptp(angles(found), axis=0).max() < 1
    assert find_nods(found.to_track()) == []
    assert np.ptp(found.to_track(flow=True).position[:, 1]) > 0.07


def test_a_head_that_starts_turned_is_seen_as_turned(filmed, make, face):
    _, yaw, roll = angles(filmed([make.turned(face, 0, 10, -7)] * 20))[-1]
    assert (yaw, roll) == pytest.approx((10, -7), abs=3)


def test_a_posture_holds_and_nothing_drifts(filmed, make, real_face):
    poses = [make.turned(real_face, *pose, 160) for pose in PATH[:25]]
    found = angles(filmed([*poses, *poses[::-1]] * 8 + poses[:6] + poses[6:7] * 200))
    np.testing.assert_allclose(found[350], found[100], atol=0.3)
    np.testing.assert_allclose(found[-1], found[356], atol=1.5)


def test_the_fit_recovers_after_something_passes_in_front(filmed, make, real_face):
    images = [make.turned(real_face, *pose, 160) for pose in PATH] * 2
    for frame in range(20, 50):
        images[frame] = images[frame].copy()
        left = max(0, 10 * (frame - 27))
        images[frame][:, left : 10 * (frame - 19)] = 170
    for ours, true in zip(angles(filmed(images))[85:].T, PATH[10:].T, strict=True):
        assert np.corrcoef(ours, true)[0, 1] > 0.95


def test_a_saved_track_gives_angles_or_the_papers_flow(tmp_path, clip):
    (found,) = track_video(clip)
    found.save(tmp_path / "clip.csv")
    for flow, unit in ((False, "degrees"), (True, "face widths")):
        track = read_track(tmp_path / "clip.csv", Reading(flow=flow))
        assert track.unit == unit
        np.testing.assert_allclose(track.position, found.to_track(flow).position, atol=1e-6)


def test_a_real_speaker_against_a_3d_face_fit(data):
    true = np.loadtxt(data / "speech/address-1.angles.csv", delimiter=",", skiprows=1)[:, 1:]
    ours = angles(track_video(data / "speech/address-1.mp4")[0])[2:]  # it repeats its first frame
    band = butter(2, (0.3, 4), "bandpass", fs=30, output="sos")
    for a, b in zip(sosfiltfilt(band, ours.T), sosfiltfilt(band, true.T), strict=True):
        assert np.corrcoef(a, b)[0, 1] > 0.9
        assert a.std() == pytest.approx(b.std(), rel=0.25)
