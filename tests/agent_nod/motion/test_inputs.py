import numpy as np
import pytest

from agent_nod.motion.inputs import Reading, list_inputs, read_track
from agent_nod.motion.nods import find_nods
from agent_nod.motion.tracks.track import Track
from agent_nod_bridge import InputError

TIME = np.arange(150) / 30
PITCH, YAW = 5 * np.sin(3 * TIME), 8 * np.sin(2 * TIME)
OPENFACE = "frame, face_id, timestamp, confidence, success, pose_Rx, pose_Ry, x_0"


def openface(make, path, face_id=0, success=1):
    ones = np.ones(150)
    pose = np.radians([PITCH + 10, -YAW]) + 0.02 * (1 - success)
    return make.save_csv(
        path, OPENFACE, ones, face_id * ones, TIME, ones, success * ones, *pose, ones
    )


def test_every_layout_gives_the_same_path(tmp_path, make):
    speeds = np.diff([YAW, PITCH], prepend=0) * 30
    files = [
        (make.save_csv(tmp_path / "a.csv", "Time,Pitch,Yaw", TIME, PITCH, YAW), "degrees"),
        (
            make.save_csv(tmp_path / "b.txt", "time,x,y", TIME, YAW + 300, PITCH + 200),
            "track units",
        ),
        (make.save_csv(tmp_path / "c.csv", "time,vx,vy", TIME, *speeds), "face widths"),
        (openface(make, tmp_path / "d.csv"), "degrees"),
    ]
    for path, unit in files:
        track = read_track(path)
        assert track.unit == unit
        np.testing.assert_allclose(track.position, np.column_stack([YAW, PITCH]), atol=1e-3)


def test_radians_without_times(tmp_path, make):
    path = make.save_csv(tmp_path / "a.csv", "yaw,pitch", *np.radians([YAW, PITCH]))
    track = read_track(path, Reading(fps=30, radians=True))
    np.testing.assert_allclose(track.time, TIME)
    np.testing.assert_allclose(track.position[:, 1], PITCH, atol=1e-3)


def test_failed_frames_are_bridged_if_few_and_missing_if_many(tmp_path, make):
    success = np.ones(150)
    success[20:24] = success[60:100] = 0
    _, position = read_track(openface(make, tmp_path / "a.csv", success=success)).resample(30)
    np.testing.assert_allclose(position[:55, 1], PITCH[:55], atol=0.1)
    assert np.isnan(position[60:99]).all()


def test_several_face_ids_need_a_choice(tmp_path, make):
    first, second = (openface(make, tmp_path / "a.csv", face).read_text() for face in (0, 1))
    (tmp_path / "a.csv").write_text(first + second)
    with pytest.raises(InputError, match="face_id 0, 1; choose one with --face"):
        read_track(tmp_path / "a.csv")
    assert len(read_track(tmp_path / "a.csv", Reading(face=1)).time) == 150


def test_stray_zeros_and_spikes_are_not_motion(tmp_path, make):
    x, y = np.full(150, 300.0), 200 + np.arange(150.0) // 20
    x[[0, 30, 31, 32, 33]] = y[[0, 30, 31, 32, 33, 70]] = 0
    y[110] += 30
    track = read_track(make.save_csv(tmp_path / "a.csv", "time,x,y", TIME, x, y))
    assert np.abs(np.diff(track.position, axis=0)).max() <= 1
    assert find_nods(track) == []


def test_true_zeros_are_kept(tmp_path, make):
    for yaw in (30.0 * (TIME > 2), np.arange(150) // 10 % 2):
        path = make.save_csv(tmp_path / "a.csv", "time,yaw,pitch", TIME, yaw, PITCH.round())
        assert len(read_track(path).time) == 150


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,pitch\n0,1\n", "needs a header with .*yaw,pitch"),
        ("time,x,y\n", "no rows"),
        ("time,x,y\n0,,\n0.1,,\n", "no two frames"),
        ("time,x,y\n0,1,1\n,2,2\n", "line 3: time is missing"),
        ("time,x,y\n0,1,1\n40,2,2\n80,3,3\n", "every 40 s; time must be in seconds"),
        ("time,x,y\n0,1,1\n0,2,2\n1,3,3\n1,3,3\n", "line 3: time 0 comes again"),
        ("time,x,y\n0,1,1\n0.1,2,2\n0.2,2,2\n1e9,3,3\n", "more than 24 hours"),
    ],
)
def test_a_fault_is_named(tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_track(tmp_path / "a.csv")


def test_folders_are_opened_and_equal_stems_refused(tmp_path):
    for name in ("a.csv", "b.MP4", "._b.MP4", "notes.md"):
        (tmp_path / name).touch()
    assert [path.name for path in list_inputs([tmp_path])] == ["a.csv", "b.MP4"]
    (tmp_path / "A.mov").touch()
    with pytest.raises(InputError, match="same stem"):
        list_inputs([tmp_path])


def test_jumps_do_not_add_up_to_a_posture():
    time = np.arange(7500) / 25
    pitch = 3 * np.sin(time) + time % 5  # it creeps down, and jumps back
    track = Track.from_positions("", time, np.column_stack([0 * time, pitch]), "degrees")
    assert np.abs(np.diff(track.position[:, 1])).max() < 0.5
    assert np.ptp(track.position[:, 1]) < 20
