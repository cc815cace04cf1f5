"""Learning how one person moves, as a style that the planner can play."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agent_nod.motion.kinemes.events import find_events
from agent_nod.motion.nods import find_nods
from agent_nod.motion.tracks.track import DEGREES_PER_FACE_WIDTH, Track
from agent_nod.planning.style import DEFAULT_NODS, NodStyle, Style
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

ENOUGH_SECONDS = 59.0  # a minute, less a frame or two at each end
ENOUGH_NODS = 10
LEAST_SECONDS = 3.0
MAX_KINEMES = 3
EVENTS_A_KINEME = 8


def learn_style(tracks: Sequence[Track], face_width: float | None = None, note: str = "") -> Style:
    """Learn from one person's tracks. `face_width` gives the scale of x,y tracks, in their unit."""
    tracks = [_in_degrees(track, face_width) for track in tracks]
    unscaled = [track.name for track in tracks if track.unit != "degrees"]
    if 0 < len(unscaled) < len(tracks):
        raise InputError(f"{unscaled[0]} is in other units than the rest; give --face-width")
    seconds = sum(track.seconds_seen for track in tracks)
    if seconds < LEAST_SECONDS:
        raise InputError(f"{seconds:.1f} s of a face is too little for a style; a minute is enough")
    nods = [nod for track in tracks for nod in find_nods(track) if nod.kind == "nod"]
    shapes = np.array([(nod.amplitude, nod.frequency, nod.repeats) for nod in nods]).reshape(-1, 3)
    moving = [events for events in map(find_events, tracks) if len(events)]
    if not nods and (unscaled or not moving):
        raise InputError(f"no nod or other head motion to learn a style from in {seconds:.0f} s")

    source = f"Learnt from {len(nods)} nods in {seconds:.0f} s."
    scale = 1.0
    if unscaled:
        scale = DEFAULT_NODS.amplitude / shapes[:, 0].mean()
        shapes[:, 0] *= scale
        source += _say(
            "The track's unit is unknown, so nods have the default size (see --face-width)."
        )
    rate_trust, shape_trust = min(1, seconds / ENOUGH_SECONDS), min(1, len(nods) / ENOUGH_NODS)
    if min(rate_trust, shape_trust) < 1:
        source += _say(
            f"A style needs a minute and {ENOUGH_NODS} nods, so this one leans on the default: "
            f"by {1 - rate_trust:.0%} in rate, {1 - shape_trust:.0%} in size, speed and repeats."
        )
    # A sweep's worth of motion is too short to be an event, so a person may have none.
    moving = moving or [find_events(track, everything=True) for track in tracks]
    default = np.array([DEFAULT_NODS.amplitude, DEFAULT_NODS.frequency, DEFAULT_NODS.repeats])
    shape = default + shape_trust * ((shapes.mean(axis=0) if nods else default) - default)
    rate = rate_trust * 60 * len(nods) / seconds + (1 - rate_trust) * DEFAULT_NODS.per_minute
    within_format = np.clip([rate, *shape], [0, 0.01, 0.2, 1], [120, 60, 10, 10])
    return Style(
        source=f"{source} {note}".strip(),
        nods=NodStyle(*within_format.round(2).tolist()),
    )


def _say(caveat: str) -> str:
    log.warning(caveat)
    return f" {caveat}"


def _in_degrees(track: Track, face_width: float | None) -> Track:
    scale = track.degrees_per_unit or (face_width and DEGREES_PER_FACE_WIDTH / face_width)
    return replace(track, position=track.position * scale, unit="degrees") if scale else track
