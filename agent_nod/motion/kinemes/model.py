"""Kinemes: an ensemble of mixtures over motion events, and its file."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np
from msgspec import Meta, Struct
from scipy.sparse import csr_array

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.files import read_text
from agent_nod.motion.jobs import Workers
from agent_nod.motion.kinemes.events import FPS, Events
from agent_nod.motion.kinemes.lpc import from_lsf, peak_frequency
from agent_nod.motion.kinemes.mixture import Mixture, fit_mixture
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

FILE_NAME = "kinemes.json"
SIZE = 9
ENSEMBLE = 50
EVENTS_A_KINEME = 5  # the fewest on average
NO_KINEME = -1
FARTHEST = 3.0  # an event's mean squared distance from its kineme, in standard deviations
LEAST_SPREAD = 0.03  # radians, added to those, since a few events make a kineme too narrow
LEADS = 1.25  # times the speed along the other axis


class Assignment(NamedTuple):
    kinemes: IntArray  # (events,) from 0, or NO_KINEME
    posteriors: FloatArray  # (events, kinemes), all 0 for an event that fits none
    distances: FloatArray  # (events,)


@dataclass(frozen=True)
class Kinemes:
    mixtures: list[Mixture]  # the likeliest first: it is the one that events are named by
    speeds: FloatArray  # (kinemes, 2) its kinemes' horizontal and vertical RMS; a person's is 1
    source: str = ""  # for people: what they were learnt from

    @property
    def size(self) -> int:
        return len(self.speeds)

    @property
    def order(self) -> int:
        return int(self.mixtures[0].means.shape[1] // 2)

    def filters(self, kineme: int) -> list[FloatArray]:
        """Return its horizontal and vertical prediction filters."""
        return [from_lsf(lsf) for lsf in self.mixtures[0].means[kineme].reshape(2, -1)]

    def frequency(self, kineme: int) -> float:
        """Hertz, on the axis along which it moves most."""
        return peak_frequency(self.filters(kineme)[self.speeds[kineme].argmax()], FPS)

    @cached_property
    def descriptions(self) -> list[str]:
        """Each kineme in plain words, such as "small fast nod". No two are alike."""
        names = [self._describe(kineme) for kineme in range(self.size)]
        hertz = [f" at {self.frequency(kineme):.1f} Hz" for kineme in range(self.size)]
        names = [n + more * (names.count(n) > 1) for n, more in zip(names, hertz, strict=True)]
        return [
            n + f", kind {names[: k + 1].count(n)}" * (names.count(n) > 1)
            for k, n in enumerate(names)
        ]

    def assign(self, events: Events) -> "Assignment":
        """Give each event its likeliest kineme, unless it is far from that or on the other axis.

        Posteriors add up to 1 however little an event resembles any kineme.
        """
        mixture = self.mixtures[0]
        posteriors = mixture.posteriors(events.features)
        nearest = posteriors.argmax(axis=1)
        variances = mixture.variances[nearest] + LEAST_SPREAD**2
        distances = ((events.features - mixture.means[nearest]) ** 2 / variances).mean(axis=1)
        own, usual = events.speeds, self.speeds[nearest]
        crossed = ((own > 1.5 * own[:, ::-1]) & (LEADS * usual < usual[:, ::-1])).any(axis=1)
        fits = (distances <= FARTHEST) & ~crossed
        return Assignment(np.where(fits, nearest, NO_KINEME), posteriors * fits[:, None], distances)

    def _describe(self, kineme: int) -> str:
        across, down = self.speeds[kineme]
        hertz, speed = self.frequency(kineme), np.hypot(across, down)
        axis = 0 if across > LEADS * down else 1 if down > LEADS * across else 2
        size = "small " if speed < 0.75 else "large " if speed > 1.25 else ""
        if hertz < 0.7:
            return size + ("sideways", "vertical", "diagonal")[axis] + " sweep"
        pace = "slow " if hertz < 1.5 else "fast " if hertz > 3 else ""
        return size + pace + ("shake", "nod", "wobble")[axis]


def warn_of_unfitted(kinemes: Kinemes, recordings: Iterable[Events]) -> None:
    unfitted = np.concatenate([kinemes.assign(each).kinemes == NO_KINEME for each in recordings])
    if unfitted.sum() > len(unfitted) / 10:
        advice = "learn them from more recordings, and from ones like these"
        log.warning("%d of %d events fit no kineme; %s", unfitted.sum(), len(unfitted), advice)


def stack(recordings: Sequence[Events]) -> tuple[FloatArray, csr_array]:
    """Return all features, and the (recordings, events) matrix that turns them to histograms."""
    counts = [len(events) for events in recordings]
    weights = np.repeat([1 / max(events.seconds_seen, 1) for events in recordings], counts)
    layout = (weights, np.arange(len(weights)), np.cumsum([0, *counts]))
    features = np.concatenate([events.features for events in recordings])
    return features, csr_array(layout, shape=(len(counts), len(weights)))


def pool(recordings: Sequence[Events]) -> FloatArray:
    """Join all events' features, in an order that does not depend on the inputs' order."""
    return np.concatenate([events.features for events in sorted(recordings, key=lambda e: e.name)])


def learn_kinemes(
    recordings: Sequence[Events],
    size: int | None = None,
    ensemble: int = ENSEMBLE,
    seed: int = 0,
    workers: Workers | None = None,
) -> Kinemes:
    """Learn `size` kinemes: by default 9, or fewer if the events are too few for so many."""
    features = pool(recordings)
    if not len(features):
        raise InputError("there is no head motion of a second or more to learn kinemes from")
    if size is None:
        size = min(SIZE, max(2, len(features) // EVENTS_A_KINEME), len(features))
        if size < SIZE:
            log.warning("only %d motion events, so %d kinemes, not %d", len(features), size, SIZE)
    if size > len(features):
        raise InputError(f"{len(features)} motion events are too few for {size} kinemes")
    seeds = range(seed * ensemble, (seed + 1) * ensemble)
    mixtures = list(
        (workers or Workers()).map(partial(fit_mixture, features, size), seeds, "Fitting")
    )
    mixtures.sort(key=lambda mixture: -mixture.log_likelihood(features))
    moving = [events for events in recordings if len(events)]
    powers = [events.speeds**2 / (2 * np.mean(events.speeds**2) + 1e-30) for events in moving]
    weights = mixtures[0].posteriors(np.concatenate([events.features for events in moving]))
    speeds = np.sqrt(weights.T @ np.concatenate(powers) / weights.sum(axis=0)[:, None])
    names = sorted(events.name for events in moving)
    listed = ", ".join(names[:5]) + f" and {len(names) - 5} more" * (len(names) > 5)
    return Kinemes(mixtures, speeds, f"{len(features):,} events in {listed}, with seed {seed}")


Positive = Annotated[float, Meta(gt=0, le=100)]


class _StoredMixture(Struct):
    weights: list[Positive]
    means: list[list[Annotated[float, Meta(ge=0, le=4)]]]
    variances: list[list[Positive]]


class _Stored(Struct):
    format: Literal[1]
    speeds: list[tuple[float, float]]
    mixtures: Annotated[list[_StoredMixture], Meta(min_length=1)]
    source: str = ""


def to_json(kinemes: Kinemes) -> str:
    stored = {
        "format": 1,
        "source": kinemes.source,
        "speeds": kinemes.speeds,
        "mixtures": kinemes.mixtures,
    }
    return msgspec.json.encode(stored, enc_hook=np.ndarray.tolist).decode() + "\n"


def kinemes_file(path: Path) -> Path:
    return path / FILE_NAME if path.is_dir() else path


def load_kinemes(path: Path) -> Kinemes:
    """Load what `motion kinemes` saved, given its folder or its file."""
    path = kinemes_file(path)
    if not path.is_file():
        raise InputError(f"{path} is missing; `agent-nod motion kinemes` writes it")
    text = read_text(path)
    try:
        stored = msgspec.json.decode(text, type=_Stored)
        weights, means, variances = (
            np.array([getattr(mixture, part) for mixture in stored.mixtures])
            for part in _StoredMixture.__struct_fields__
        )
        size, width = len(stored.speeds), means.shape[-1]
        shapes = {weights.shape[1:], means.shape[1:], variances.shape[1:]}
        if shapes != {(size,), (size, width)} or width % 2 or not width:
            raise ValueError("its arrays differ in shape")
    except (msgspec.DecodeError, ValueError) as error:
        raise InputError(f"{path} is not kinemes that this version reads: {error}") from None
    return Kinemes(
        list(map(Mixture, weights, means, variances)), np.array(stored.speeds), stored.source
    )
