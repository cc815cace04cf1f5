"""Learning how one person moves, as a style that the planner can play."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from agent_nod.arrays import FloatArray, runs
from agent_nod.motion.calibration import (
    BANDS,
    FPS,
    Trials,
    band_powers,
    fit_listening,
    listening_powers,
)
from agent_nod.motion.nods import Nod, find_nods
from agent_nod.motion.speaking import within
from agent_nod.motion.tracks.track import DEGREES_PER_FACE_WIDTH, Track
from agent_nod.planning.style import DEFAULT_NODS, NodStyle, Style
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

ENOUGH_SECONDS = 59.0  # a minute, less a frame or two at each end
ENOUGH_NODS = 10
LEAST_SECONDS = 3.0
LEAST_OF_A_ROLE = 5.0  # seconds of speaking, or of listening
LEAST_MOTION = 0.1  # degrees RMS; less is a still picture's noise
FEWEST_NODS = 3.0  # a minute; an agent must still be able to agree


def learn_style(
    tracks: Sequence[Track],
    face_width: float | None = None,
    note: str = "",
    turns: Sequence[FloatArray | None] = (),
) -> Style:
    """Learn from one person's tracks. `face_width` gives the scale of x,y tracks, in their unit.

    `turns` has each track's (n, 2) times of speech. Where it is None, all counts as speaking.
    """
    tracks, turns = (
        [_in_degrees(track, face_width) for track in tracks],
        turns or [None] * len(tracks),
    )
    unscaled = [track.name for track in tracks if track.unit != "degrees"]
    if 0 < len(unscaled) < len(tracks):
        raise InputError(f"{unscaled[0]} is in other units than the rest; give --face-width")
    seconds = sum(track.seconds_seen for track in tracks)
    if seconds < LEAST_SECONDS:
        raise InputError(f"{seconds:.1f} s of a face is too little for a style; a minute is enough")
    by_track = [[nod for nod in find_nods(track) if nod.kind == "nod"] for track in tracks]
    nods = [nod for found in by_track for nod in found]
    speaking, listening = map(
        np.concatenate, zip(*map(_powers, tracks, turns, by_track), strict=True)
    )
    if not nods and (
        unscaled or not np.any(_mean(np.vstack([speaking, listening]))[0] > LEAST_MOTION**2)
    ):
        raise InputError(f"no nod or other head motion to learn a style from in {seconds:.0f} s")

    source, scale = f"Learnt from {len(nods)} nods in {seconds:.0f} s.", 1.0
    if unscaled:
        scale = DEFAULT_NODS.amplitude / float(np.mean([nod.amplitude for nod in nods]))
        source += _say(
            "The track's unit is unknown, so nods have the default size (see --face-width)."
        )
    nod_style, caveat = _nod_style(nods, seconds, scale)
    source += caveat
    if any(each is not None for each in turns):
        source += f" The person speaks for {len(speaking) / FPS:.0f} s of it."
    style, trials = Style(nods=nod_style), Trials()
    usual = np.array([trials.powers(Style(nods=DEFAULT_NODS)), listening_powers()])
    spoken, listened = _completed([scale**2 * speaking, scale**2 * listening], usual)

    # Nods that lean on the default must not outdo all that a still person does.
    if (excess := np.sqrt(trials.powers(style, ambient=0)[0, 0] / (spoken[0, 0] + 1e-9))) > 1.3:
        amplitude = max(round(float(nod_style.amplitude / excess), 2), 1.0)
        style = Style(nods=msgspec.structs.replace(nod_style, amplitude=amplitude))
    style = Style(
        nods=style.nods,
        speaking=trials.fit_speaking(style, spoken),
        listening=fit_listening(listened),
    )
    if (reached := np.sqrt(trials.powers(style)[0] / (spoken[0] + 1e-9)).min()) < 2 / 3:
        source += _say(f"The agent's limits let it move only {reached:.0%} as much on one axis.")
    return msgspec.structs.replace(style, source=f"{source} {note}".strip())


def _nod_style(nods: Sequence[Nod], seconds: float, scale: float) -> tuple[NodStyle, str]:
    """The nods' means, blended with the default by as much as they are too few, and what to say."""
    rate_trust, shape_trust = min(1, seconds / ENOUGH_SECONDS), min(1, len(nods) / ENOUGH_NODS)
    caveat = ""
    if min(rate_trust, shape_trust) < 1:
        caveat = _say(
            f"Nods take a minute and {ENOUGH_NODS} of them to learn, so this style leans on the "
            f"default: by {1 - rate_trust:.0%} in their rate, and {1 - shape_trust:.0%} in their "
            "size, speed and repeats."
        )
    default = np.array([DEFAULT_NODS.amplitude, DEFAULT_NODS.frequency, DEFAULT_NODS.repeats])
    own = np.mean(
        [(scale * n.amplitude, n.frequency, n.repeats) for n in nods] or [tuple(default)], axis=0
    )
    rate = rate_trust * 60 * len(nods) / seconds + (1 - rate_trust) * DEFAULT_NODS.per_minute
    means = [rate, *(default + shape_trust * (own - default))]
    within_format = np.clip(means, [FEWEST_NODS, 0.01, 0.2, 1], [120, 60, 10, 10])
    return NodStyle(*within_format.round(2).tolist()), caveat


def _powers(
    track: Track, turns: FloatArray | None, nods: Sequence[Nod]
) -> tuple[FloatArray, FloatArray]:
    """Return `band_powers` while speaking, and while listening between nods. Roll may be NaN."""
    time, angles = track.angles(FPS)
    powers = np.full((len(time), len(BANDS), 3), np.nan)
    for run in runs(np.isfinite(angles[:, 0])):
        powers[run] = band_powers(angles[run])
    seen = np.isfinite(angles[:, 0])
    speaks = seen if turns is None else seen & within(turns, time)
    nodding = within(np.array([(n.start - 0.3, n.end + 0.3) for n in nods]).reshape(-1, 2), time)
    return powers[speaks], powers[seen & ~speaks & ~nodding]


def _mean(powers: FloatArray) -> FloatArray:
    return np.asarray(np.ma.masked_invalid(powers).mean(axis=0).filled(np.nan))


def _completed(roles: list[FloatArray], usual: FloatArray) -> FloatArray:
    """Return the (roles, bands, 3) mean powers. A role or an axis that was not seen keeps the
    proportion that it usually has to the rest."""
    enough = [len(each) >= LEAST_OF_A_ROLE * FPS for each in roles]
    if not any(enough):
        roles, enough = [np.vstack(roles), roles[1]], [True, False]
    means = np.array(
        [
            _mean(each) if known else np.nan * usual[0]
            for each, known in zip(roles, enough, strict=True)
        ]
    )
    factors = means[:, :1] / usual[:, :1]
    factors = np.where(np.isnan(factors), factors[::-1], factors)
    factors[..., 2] = np.where(
        np.isnan(factors[..., 2]), np.sqrt(factors[..., 0] * factors[..., 1]), factors[..., 2]
    )
    return np.where(np.isnan(means), factors * usual, means)


def _say(caveat: str) -> str:
    log.warning(caveat)
    return f" {caveat}"


def _in_degrees(track: Track, face_width: float | None) -> Track:
    scale = track.degrees_per_unit or (face_width and DEGREES_PER_FACE_WIDTH / face_width)
    return replace(track, position=track.position * scale, unit="degrees") if scale else track
