"""The paper's two experiments on a study: which rows take part, and what the kinemes learn from."""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Literal

import numpy as np

from agent_nod.arrays import FloatArray, IntArray
from agent_nod.motion.kinemes.events import Events
from agent_nod.motion.kinemes.model import Kinemes, warn_of_unfitted
from agent_nod.motion.studies.similarity import Comparison, Similarity, compare_pairs, is_comparable
from agent_nod.motion.studies.study import Reader, Study
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

ENOUGH_OTHER_EVENTS = 100  # to learn kinemes from recordings that are not being compared

HoldOut = Literal["pair", "person"]


def rated_people(
    study: Study, rating: str, hold_out: HoldOut, reader: Reader
) -> tuple[list[Events], FloatArray, IntArray]:
    """Return the events, ratings and hold-out groups of the rows with a rating and a track."""
    ratings = study.rating(rating)
    rated = np.flatnonzero(np.isfinite(ratings))
    if len(rated) < len(ratings):
        log.warning("left out: %d rows with no %s", len(ratings) - len(rated), rating)
    events = reader.read([study.tracks[row] for row in rated])
    rows = [row for row in rated if study.tracks[row] in events]
    groups = study.pairs if hold_out == "pair" else study.people
    return [events[study.tracks[row]] for row in rows], ratings[rows], groups[rows]


def compare_study(
    study: Study,
    rating_names: Sequence[str],
    kinemes: Kinemes | Callable[[list[Events]], Kinemes],
    how: Comparison,
    reader: Reader,
) -> Similarity:
    """Compare the two people of each recording, with these kinemes or this way to learn them."""
    ratings = {name: study.rating(name) for name in rating_names or study.rating_names()}
    others = [] if isinstance(kinemes, Kinemes) else study.other_tracks
    events = reader.read([*study.tracks, *others])
    rows = _paired_rows(
        study, [path in events and is_comparable(events[path]) for path in study.tracks]
    )
    people = [events.pop(study.tracks[row]) for row in rows]
    if not isinstance(kinemes, Kinemes):
        apart = sum(map(len, events.values())) >= ENOUGH_OTHER_EVENTS
        if apart:
            log.info("learning kinemes from %d tracks outside the pairs", len(events))
        else:
            log.info("learning kinemes from the pairs themselves, for want of other recordings")
        kinemes = kinemes([*events.values(), *([] if apart else people)])
    ratings = {name: values[rows] for name, values in ratings.items()}
    groups = study.pairs[rows[::2]]
    warn_of_unfitted(kinemes, people)
    return compare_pairs(people, groups, ratings, kinemes.mixtures, how, reader.workers)


def _paired_rows(study: Study, comparable: list[bool]) -> list[int]:
    """Return the rows, two by two, of the recordings in which both people can be compared."""
    by_recording = defaultdict(list)
    for row in sorted(range(len(study.tracks)), key=lambda row: study.tracks[row].name):
        by_recording[study.recordings[row]].append(row)
    paired = []
    for rows in by_recording.values():
        if len(rows) > 2:
            raise study.table.error(
                max(rows), "a third person in one recording; pairs are compared"
            )
        if len(rows) == 2 and all(comparable[row] for row in rows):
            paired += rows
        elif len(rows) == 2:
            name = study.table.text("recording")[rows[0]]
            log.warning("left out: %s, where both people need motion in both halves", name)
    if len(paired) < 4:
        raise InputError(
            f"{study.table.path} needs two or more recordings with two people who move; "
            "for one pair, give its two tracks instead"
        )
    return paired
