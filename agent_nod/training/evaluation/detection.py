"""How well detected nods agree with those that a person labelled."""

import logging
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from agent_nod.training.corpora.corpus import HeadGesture, Recording
from agent_nod.training.evaluation.measures import count_hits
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)


class Agreement(NamedTuple):
    labelled: int
    found: int
    hits: int
    precision: float
    recall: float
    f1: float


def agreement(recordings: Iterable[tuple[Sequence[float], Sequence[HeadGesture]]]) -> Agreement:
    """Given each recording's detected midpoints and labelled nods."""
    counts = [(len(nods), len(found), count_hits(found, nods)) for found, nods in recordings]
    labelled, found, hits = map(sum, zip(*counts, strict=True))
    shares = hits / max(found, 1), hits / max(labelled, 1), 2 * hits / max(found + labelled, 1)
    return Agreement(labelled, found, hits, *(round(share, 3) for share in shares))


def labels_of(names: Sequence[str], recordings: Sequence[Recording]) -> dict[str, Recording]:
    """Find each track's annotations: "s01.left" is the speaker "left" or "s01.left" in "s01".

    With one recording, or one speaker in it, that part of the name need not match.
    """
    watched = [each for each in recordings if each.observed]
    only_one = len({each.meeting for each in watched}) == 1
    chosen: dict[str, Recording] = {}
    for name in names:
        key = name.casefold()
        fits = [each for each in watched if f"{key}.".startswith(f"{each.meeting.casefold()}.")]
        fits = [each for each in fits if each.meeting.casefold() == key] or fits
        theirs = [e for e in fits or watched * only_one if f".{key}".endswith(f".{e.speaker}")]
        fits = theirs or fits or watched * (only_one and len(names) == 1)
        if len(fits) > 1:
            speakers = ", ".join(each.speaker for each in fits)
            raise InputError(f"{name} may be any of {speakers}; choose their tier with --head")
        if not fits:
            log.warning("%s is not scored, since no annotations have its name", name)
        elif rival := next((other for other in chosen if chosen[other] is fits[0]), None):
            raise InputError(f"{rival} and {name} both fit the annotations of {fits[0].name}")
        else:
            chosen[name] = fits[0]
    if not chosen:
        raise InputError(f"no input is named like the annotations, such as {watched[0].name}")
    return chosen
