"""One head's motion, as each tracker writes it, always reads as that motion."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod.motion.inputs import Reading, read_track
from agent_nod_bridge import InputError

FRAME = np.arange(150)
TIME = FRAME / 30
PITCH, YAW = 5 * np.sin(3 * TIME), 8 * np.sin(2 * TIME)
RADIANS = np.radians([PITCH, YAW])
PYFEAT = "FaceRectX,Pitch,Yaw,frame"


def timecodes(start, rate=30):
    seconds, frames = np.divmod(start * rate + FRAME * rate / 30, rate)
    return [
        f"{s // 3600 % 24:02.0f}:{s // 60 % 60:02.0f}:{s % 60:02.0f}:{f:06.3f}"
        for s, f in zip(seconds, frames, strict=True)
    ]


def rows(*columns):
    return [",".join(map(str, row)) for row in zip(*np.broadcast_arrays(*columns), strict=True)]


def in_turn(*tables):
    return [line for lines in zip(*tables, strict=True) for line in lines]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "track.csv"

    def read(header, lines, **reading):
        path.write_text("\n".join([header, *lines]), encoding="utf-8")
        return read_track(path, Reading(**reading))

    return read


def assert_is_the_motion(track, frames=FRAME):
    np.testing.assert_allclose(track.time, TIME[frames], atol=1e-5)
    np.testing.assert_allclose(track.position, np.column_stack([YAW, PITCH])[frames], atol=1e-3)


@pytest.mark.parametrize(
    ("header", "columns", "reading"),
    [
        ("Time (ms),pitch (rad),Yaw [rad]", (1e3 * TIME, *RADIANS), {}),
        ("timestamp_us,pitch_rad,yaw_deg", (1e6 * TIME, RADIANS[0], YAW), {}),
        ("time (µs),pitch (°),yaw (deg)", (1e6 * TIME, PITCH, YAW), {"radians": True}),
        ("time_ms,time,pitch,yaw", (1e3 * TIME, TIME, PITCH, YAW), {"fps": 25}),
        *(("time,pitch,yaw", ((1.7e9 + TIME) * k, PITCH, YAW), {}) for k in (1, 1e3, 1e6, 1e9)),
        ("time,pitch,yaw", (TIME[::-1], PITCH[::-1], YAW[::-1]), {}),
        ("time,pitch,yaw", np.array([TIME, PITCH, YAW])[:, PITCH.argsort()], {}),
        ("time,pitch,yaw", np.repeat([TIME, PITCH, YAW], 2, axis=1), {}),
        ("frame,time,pitch,yaw", (FRAME, TIME.round(), PITCH, YAW), {"fps": 30}),
        ("frame,timestamp,pose_Rx,pose_Ry", (FRAME + 1, 0, RADIANS[0], -RADIANS[1]), {"fps": 30}),
        ("Time,Success3D,Euler.X,Euler.Y", (1.7e9 + TIME, True, PITCH % 360 - 180, YAW), {}),
        (
            "Frame,Time,Success3D,Euler.X,Euler.Y",
            (FRAME + 1, 1.7e9 + 1.6 * TIME, True, PITCH % 360 - 180, YAW),
            {"fps": 30},
        ),
        *(
            ("Timecode,HeadPitch,HeadYaw", (timecodes(*clock), -RADIANS[0], RADIANS[1]), {})
            for clock in [(36_900, 30), (36_900, 60), (36_900, 24), (86_398, 30)]
        ),
    ],
)
def test_units_clocks_and_trackers(read, header, columns, reading):
    assert_is_the_motion(read(header, rows(*columns), **reading))


@pytest.mark.parametrize(
    "below", [["Total,11175,9,8"], ["Summe,11175,9,8"], ["Mean:,74.5,4,1", "SUM,11175,9,8"]]
)
def test_totals_below_are_no_frames(read, below):
    track = read("note,frame,pitch,yaw", rows("", FRAME, PITCH, YAW) + below, fps=30)
    assert_is_the_motion(track)
    assert track.span == (0, TIME[-1])


def test_roll_is_kept_where_there_is_one(read):
    track = read("time,roll,pitch,yaw", rows(TIME, -YAW / 2, PITCH, YAW))
    np.testing.assert_allclose(track.position, np.column_stack([YAW, PITCH, -YAW / 2]), atol=1e-3)
    assert_is_the_motion(read("time,roll,pitch,yaw", rows(TIME, "", PITCH, YAW)))


@given(st.floats(-180, 180), st.sampled_from([0, 180]))
def test_angles_may_wrap_anywhere(read, rest, low):
    pitch, yaw = ((axis + rest + low) % 360 - low for axis in (PITCH, YAW))
    assert_is_the_motion(read("time,pitch,yaw", rows(TIME, pitch, yaw)))


def test_a_lost_frame_among_wrapped_angles_is_no_turn(read):
    pitch, seen = (180 + (-1) ** FRAME * 0.1 + 180) % 360 - 180, FRAME != 70
    track = read("time,pitch,yaw", rows(TIME, pitch * seen, YAW))
    assert len(track.time) == 149 and np.ptp(track.position[:, 1]) < 0.3


@pytest.mark.parametrize("kept", [FRAME[::2], np.r_[:40, 90:150]])
def test_frames_that_are_left_out_still_take_time(read, kept):
    track = read(PYFEAT, np.take(rows(200, PITCH, YAW, FRAME), kept), fps=30)
    np.testing.assert_allclose(track.time, TIME[kept])


@pytest.mark.parametrize("before", [0, 1])
def test_false_detections_are_passed_over(read, before):
    lines = rows(200, PITCH, YAW, FRAME)
    for frame in range(145, 0, -10):
        lines.insert(frame + before, f"50,20,40,{frame}")
    assert_is_the_motion(read(PYFEAT, lines, fps=30))


def test_two_faces_are_told_apart_by_place_in_whatever_order(read):
    left, right = rows(200, 0, 15, FRAME), rows(600 + YAW, PITCH, YAW, FRAME)
    lines = in_turn(left[:70], right[:70]) + in_turn(right[70:120], left[70:120]) + right[120:]
    with pytest.raises(InputError, match="face 0, 1, from the left; choose one with --face"):
        read(PYFEAT, lines, fps=30)
    assert_is_the_motion(read(PYFEAT, lines, fps=30, face=1))


def test_two_people_are_told_apart_by_name(read):
    lines = in_turn(rows("Ana", TIME + 0.01, 0, 15), rows("Bo", TIME, PITCH, YAW))
    with pytest.raises(InputError, match=r"person 0 \(Ana\), 1 \(Bo\); choose one with --face"):
        read("person,time,pitch,yaw", lines)
    assert_is_the_motion(read("person,time,pitch,yaw", lines, face=1))


@pytest.mark.parametrize(
    ("header", "lines", "cause"),
    [
        ("time,pitch,yaw", rows(TIME, PITCH, YAW) + rows(TIME + 0.01, 0, 9), "152: time goes back"),
        ("time,pitch,yaw", rows(TIME, PITCH, YAW) + rows(TIME[:9], 0, 9), "152: time goes back"),
        ("time,pitch,yaw", in_turn(rows(TIME, PITCH, YAW), rows(TIME, 0, 9)), "comes again"),
        (
            "take,time,pitch,yaw",
            in_turn(rows("a", TIME, PITCH, YAW), rows("b", TIME + 0.01, 0, 9)),
            "take 'a' and 'b' at once",
        ),
        ("frame,pitch,yaw", rows(FRAME, PITCH, YAW), "no time column; .* --fps"),
        ("time,pitch,yaw", rows(0, PITCH, YAW), "the same time; .* --fps"),
        ("time,pitch,yaw", rows(TIME, *RADIANS), "may be radians; add --radians"),
        ("Timecode,HeadPitch,HeadYaw", rows("noon", *RADIANS), "line 2: the timecode 'noon'"),
    ],
)
def test_what_is_ambiguous_is_refused(read, header, lines, cause):
    with pytest.raises(InputError, match=cause):
        read(header, lines)


def test_slight_degrees_are_not_taken_for_radians(read):
    jitter = np.random.default_rng(0).normal(0, 0.1, (2, len(TIME)))
    for header, columns in [
        ("time,pitch,yaw", jitter),
        ("time,pitch,yaw", [PITCH / 4, YAW / 20]),
        ("time,pitch (deg),yaw (deg)", RADIANS),
        ("time,pitch,yaw,face_width", [*RADIANS, 100]),
    ]:
        track = read(header, rows(TIME, *columns))
        assert np.ptp(track.position[:, 1]) == pytest.approx(np.ptp(columns[0]), rel=0.1)
