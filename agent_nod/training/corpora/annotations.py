"""Reads users' own annotations: a table of timed words and gestures, such as ELAN exports."""

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from agent_nod.files import files_in
from agent_nod.tables import NoHeaderError
from agent_nod.training.corpora.corpus import Corpus, HeadGesture, Recording, Span, choose_series
from agent_nod.training.corpora.layouts import HEAD_TIER, WORD_TIER, Annotation, read_layout
from agent_nod_bridge import InputError, TimedWord

log = logging.getLogger(__name__)

SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx")


def read_annotations(path: Path, series: Sequence[str] = ()) -> Corpus:
    """Read one table or a folder of them. Each speaker is a series of their own."""
    left_out: Counter[str] = Counter()
    recordings: dict[tuple[str, str], Recording] = {}
    for annotation in _read_folder(path) if path.is_dir() else read_layout(path):
        kind = HEAD_TIER.search(annotation.tier) or WORD_TIER.search(annotation.tier)
        if not kind:
            left_out[
                f"annotations on the tier {annotation.tier!r}, of neither words nor gestures"
            ] += 1
            continue
        # "A words" and "head@A" name their speaker.
        in_tier = annotation.tier.replace(kind[0], "").strip(" _-@.()")
        meeting, speaker = annotation.recording, annotation.speaker or in_tier or "speaker"
        # One person spelt two ways would land in two folds.
        speaker = unicodedata.normalize("NFKC", speaker).casefold().rstrip(".")
        blank = Recording(f"{meeting}.{speaker}", meeting, speaker, speaker, [])
        recording = recordings.setdefault((meeting, speaker), blank)
        if kind.re is HEAD_TIER:
            recording.gestures.append(_gesture(annotation, kind[0]))
        else:
            recording.words += _words(annotation)
    for recording in recordings.values():
        recording.words.sort(key=lambda word: word.start)
        recording.gestures.sort()
        if recording.gestures:
            recording.observed = [Span(0.0, float("inf"))]
        else:
            reason = f"words of {recording.name}, who has no gesture and so seems not annotated"
            left_out[reason] = len(recording.words)
    if not any(recording.words and recording.nods() for recording in recordings.values()):
        raise InputError(
            f"{path} has no speaker with both words and nods; it needs a tier named like `words`, "
            "and one named like `head` or `gesture` with annotations that say `nod`"
        )
    chosen = choose_series({recording.series for recording in recordings.values()}, series)
    return Corpus([each for each in recordings.values() if each.series in chosen], left_out)


def _read_folder(folder: Path) -> Iterator[Annotation]:
    for file in files_in(folder, SUFFIXES):
        try:
            yield from read_layout(file)
        except NoHeaderError as error:
            log.warning("left out: %s", error)


def _gesture(annotation: Annotation, tier: str) -> HeadGesture:
    label = annotation.value.casefold()
    nodding = re.search(r"(?<![a-z])(?<!no.)(?<!not.)(?:head)?nod(?!.?shake)", label)
    form = "nod" if nodding or ("nod" in tier.casefold() and "shake" not in label) else label
    function = next((name for name in ("agree", "emphasis") if name[:4] in label), "")
    return HeadGesture(annotation.start, annotation.end, form, function)


def _words(annotation: Annotation) -> Iterator[TimedWord]:
    """An annotation of several words shares its time among them, by their lengths."""
    words = annotation.value.split()
    start, letters = annotation.start, sum(map(len, words))
    for word in words:
        share = (annotation.end - annotation.start) * len(word) / letters
        yield TimedWord(word, start, start := start + share)
