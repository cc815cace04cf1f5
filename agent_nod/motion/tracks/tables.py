"""Tracks in tables: each tracker's columns, units and signs."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.files import printable
from agent_nod.motion.tracks.clocks import CLOCKS, FRAMES, SECONDS_PER, read_times
from agent_nod.motion.tracks.rows import LABELS, rows_in_time, rows_of_face
from agent_nod.motion.tracks.track import Track, Unit
from agent_nod.tables import Table, read_table
from agent_nod_bridge import InputError

MIN_CONFIDENCE = 0.5  # OpenFace's; below it the pose is a guess
LEAST_RADIANS = 0.03  # that a living head covers
OURS = "face_width"  # a column that shows a table to be from `motion track`
DEGREES_PER = dict.fromkeys(["rad", "rads", "radian", "radians"], 180 / np.pi)
DEGREES_PER |= dict.fromkeys(["deg", "degs", "degree", "degrees", "°"], 1.0)
_UNIT = re.compile(r"(.{1,20}?)[_(\[/]{1,2}(?:in_)?([^_(\[/)\]]+)[)\]]?")
_FAILED = re.compile(r"0([.,]0*)?|false", re.IGNORECASE)


class Layout(NamedTuple):
    axes: tuple[str, str]  # the horizontal column, and the vertical
    unit: Unit
    signs: tuple[int, int] = (1, 1)  # that turn them to the picture's right, and down
    angles: str | None = None  # their unit, where the tracker fixes it
    first_frame: int = 0
    needs: tuple[str, ...] = ()  # columns that tell it from another tracker's
    roll: str | None = None  # a column that it may have


OPENFACE = Layout(("pose_Ry", "pose_Rx"), "degrees", (-1, 1), "rad", first_frame=1, roll="pose_Rz")
OPENSEEFACE = Layout(("Euler.Y", "Euler.X"), "degrees", (1, 1), "deg", 1, ("Success3D",), "Euler.Z")
LIVE_LINK_FACE = Layout(
    ("HeadYaw", "HeadPitch"), "degrees", (1, -1), "rad", 0, ("Timecode",), "HeadRoll"
)
ANGLES = Layout(("yaw", "pitch"), "degrees", roll="roll")
VELOCITIES = Layout(("vx", "vy"), "face widths")
POSITIONS = Layout(("x", "y"), "track units")
LAYOUTS = (OPENFACE, ANGLES, OPENSEEFACE, LIVE_LINK_FACE, VELOCITIES, POSITIONS)  # the best first
SUCCESSES = ("success", "Success3D", "BlendShapeCount")  # 0 where the face was lost


def read_track_table(
    path: Path, face: int | None, fps: float | None, radians: bool, flow: bool = False
) -> Track:
    """With `flow`, a table that has both velocities and angles is read for its velocities."""
    headers = [(*layout.needs, *layout.axes) for layout in LAYOUTS]
    keep = [*CLOCKS, *FRAMES, *LABELS, *SUCCESSES, "confidence", OURS]
    keep += [layout.roll for layout in LAYOUTS if layout.roll]
    table = read_table(path, *headers, keep=keep, rename=without_unit)
    if not len(table):
        raise InputError(f"{path} has no rows under its header")
    fitting = [each for each in LAYOUTS if all(n in table for n in (*each.needs, *each.axes))]
    layout = VELOCITIES if flow and VELOCITIES in fitting else fitting[0]
    values = _values(table, layout, radians)
    rows = rows_of_face(table, face)
    # OpenSeeFace's clock says when it worked on a frame, which for a video is not when it was shot.
    time = read_times(table, rows, fps, layout.first_frame, by_frame=layout is OPENSEEFACE)
    time, rows = rows_in_time(table, rows, time, values)
    name = printable(path.stem)
    if layout is VELOCITIES:
        return Track.from_velocities(name, time, values[rows])
    return Track.from_positions(name, time, values[rows], layout.unit)


def without_unit(key: str) -> str:
    """Reduce "time_(ms)" to "time", and "pitch_rad" to "pitch"."""
    match = _UNIT.fullmatch(key)
    known = match and match[2] in (SECONDS_PER if match[1] in CLOCKS else DEGREES_PER)
    return match[1] if match and known else key


def _values(table: Table, layout: Layout, radians: bool) -> FloatArray:
    """Return each row's values in the layout's unit, NaN where the face was lost."""
    names = list(layout.axes)
    if layout.roll and layout.roll in table and np.isfinite(table.numbers(layout.roll)).any():
        names.append(layout.roll)
    values = np.column_stack([table.numbers(name) for name in names])
    values[:, :2] *= layout.signs
    for name in filter(table.__contains__, SUCCESSES):
        values[[bool(_FAILED.fullmatch(cell)) for cell in table.text(name)]] = np.nan
    if layout is OPENFACE and "confidence" in table:
        values[table.numbers("confidence") < MIN_CONFIDENCE] = np.nan
    if (np.abs(values) > 1e12).any():
        raise InputError(f"{table.path} has values beyond 1e12, which no head reaches")
    if layout.unit != "degrees":
        return values
    units = [table.unit(name, DEGREES_PER) for name in names]
    usual = layout.angles or ("rad" if radians else next(filter(None, units), None))
    if usual is None and OURS not in table:
        _refuse_radians(table, values[np.isfinite(values.sum(axis=1))])
    return values * [DEGREES_PER[unit or usual or "deg"] for unit in units]


def _refuse_radians(table: Table, angles: FloatArray) -> None:
    """Read as degrees, radians would pass for a head that never nods."""
    if len(angles) < 3 or np.abs(angles).max() > np.pi / 2:
        return
    # A still head's track is a tracker's jitter, which changes in full from frame to frame.
    smooth = np.diff(angles, axis=0).std(axis=0) < angles.std(axis=0) / 2
    reach = np.ptp(angles, axis=0)
    if reach[1] < 1 and (smooth & (reach > LEAST_RADIANS) & (reach < 1)).any():
        raise InputError(
            f"{table.path}: no angle passes 1.6, so they may be radians; add --radians, "
            "or head the columns like `pitch (deg)`"
        )
