"""Reads users' own annotations of words and head gestures: ELAN's, Praat's, or a table."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from agent_nod.files import files_in
from agent_nod.outputs import OUR_TIER
from agent_nod.tables import WORKBOOK_SUFFIXES, NoHeaderError
from agent_nod.training.corpora.corpus import Corpus, HeadGesture, Recording, Span, choose_series
from agent_nod.training.corpora.layouts import read_layout
from agent_nod.training.corpora.roles import Role, TierNames, assign_roles, name_key
from agent_nod.training.corpora.tiers import Annotation, read_eaf, read_textgrid
from agent_nod_bridge import InputError, TimedWord

log = logging.getLogger(__name__)

READERS = {".eaf": read_eaf, ".textgrid": read_textgrid}
SUFFIXES = (*READERS, ".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES)
ROLES = {"words": "words", "head": "head gestures"}
LISTED = 20  # names, in an error

_SILENCE = re.compile(r"sil|sp|spn|<\w+>|\(\d*\.\d*\)")  # as aligners and transcribers mark it
_NOD = re.compile(r"nod(s|ding|ded)?(?![a-z])")
_NO_NOD = re.compile(r"shak|(?<![a-z])(no|not|non|never|without)([^a-z].*)?nod")
_NOTHING = re.compile(r"no|none|0|false|-|n/?a|still")


def read_annotations(
    path: Path, series: Sequence[str] = (), names: TierNames | None = None
) -> Corpus:
    """Read one file or a folder of them. Each speaker is a series of their own."""
    corpus = read_recordings(path, names or TierNames(), needs=("words", "head"))
    if not any(recording.words and recording.nods() for recording in corpus.recordings):
        roles = [
            f"{each.name} has {len(each.words)} and {len(each.nods())}"
            for each in corpus.recordings
        ]
        raise InputError(
            f"{path} has no speaker with both words and nods: {_listed(roles)}; "
            "pair the tiers by giving --words and --head in turn"
        )
    for recording in corpus.recordings:
        if not recording.observed:
            reason = f"words of {recording.name}, who has no gesture and so seems not annotated"
            corpus.left_out[reason] = len(recording.words)
    chosen = choose_series({recording.series for recording in corpus.recordings}, series)
    return Corpus([each for each in corpus.recordings if each.series in chosen], corpus.left_out)


def read_recordings(path: Path, names: TierNames, needs: Sequence[Role]) -> Corpus:
    """Return each speaker in each recording. An error lists the tiers if no tier meets a need."""
    by_tier: dict[tuple[str, str, str], list[Annotation]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for annotation in _read_folder(path) if path.is_dir() else _read_file(path):
        tier = spellings.setdefault(name_key(annotation.tier), annotation.tier)
        by_tier[annotation.recording, name_key(annotation.speaker), tier].append(annotation)
    roles = assign_roles(list(by_tier), names, path)
    if not any(role == "head" for role, _ in roles.values()):  # then the labels may tell
        others = (each for key in by_tier.keys() - roles for each in by_tier[key])
        nodding = {each.tier for each in others if _is_label_of_nod(each, names.nods)}
        roles = assign_roles(list(by_tier), names._replace(head=sorted(nodding)), path)
    found = _listed(f"{tier!r}" for *_, tier in by_tier) or "none"
    for need in needs:
        if not any(role == need for role, _ in roles.values()):
            raise InputError(
                f"{path}: name the tier of {ROLES[need]} with --{need}; its tiers are {found}"
            )
    left_out: Counter[str] = Counter()
    recordings: dict[tuple[str, str], Recording] = {}
    # Of a speaker's tiers of words, the one that is cut finest is taken.
    for key, annotations in sorted(by_tier.items(), key=lambda item: -len(item[1])):
        meeting, _, tier = key
        if key not in roles:
            left_out[f"annotations on the tier {tier!r}"] += len(annotations)
            continue
        role, speaker = roles[key]
        blank = Recording(f"{meeting}.{speaker}", meeting, speaker, speaker, [])
        recording = recordings.setdefault((meeting, speaker), blank)
        if role == "head":
            recording.gestures += (_gesture(each, names.nods) for each in _distinct(annotations))
            recording.observed = [Span(0.0, float("inf"))]
        elif recording.words:
            left_out[f"annotations on {tier!r}, a second tier of words"] += len(annotations)
        else:
            recording.words = _words(_distinct(annotations), path)
    for recording in recordings.values():
        recording.gestures = _once_each(recording.gestures)
    if not any(recording.nods() for recording in recordings.values()):
        labels = _listed(repr(each.form) for one in recordings.values() for each in one.gestures)
        raise InputError(f"{path}: no label says `nod`; choose with --label from {labels}")
    return Corpus([recordings[key] for key in sorted(recordings)], left_out)


def _listed(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:LISTED]) + ", ..." * (len(distinct) > LISTED)


def _read_file(path: Path) -> list[Annotation]:
    return READERS.get(path.suffix.lower(), read_layout)(path)


def _read_folder(folder: Path) -> Iterator[Annotation]:
    for file in files_in(folder, SUFFIXES):
        try:
            yield from _read_file(file)
        except NoHeaderError as error:
            log.warning("left out: %s", error)


def _distinct(annotations: list[Annotation]) -> list[Annotation]:
    """In time order, less repeats: an export gives an annotation again on each row within it."""
    kept, reached = [], dict[str, float]()
    for each in sorted(annotations, key=lambda each: (each.start, -each.end)):
        if each.end > reached.get(each.value, -1):
            reached[each.value] = each.end
            kept.append(each)
    return kept


def _is_label_of_nod(annotation: Annotation, nod_labels: Sequence[str]) -> bool:
    """Unlike a sentence that has the word in it, or what `motion nods` wrote."""
    is_label = len(annotation.value.split()) < 4 and not annotation.tier.endswith(OUR_TIER)
    return is_label and _gesture(annotation, nod_labels).form == "nod"


def _gesture(annotation: Annotation, nod_labels: Sequence[str]) -> HeadGesture:
    label = annotation.value.casefold()
    if nod_labels:
        is_nod = label in map(str.casefold, nod_labels)
    else:
        implied = _NOD.search(annotation.tier.casefold()) and not _NOTHING.fullmatch(label)
        is_nod = bool(_NOD.search(label) or implied) and not _NO_NOD.search(label)
    function = "agree" if re.search("(?<!dis)agre", label) else "emphasis" * ("emph" in label)
    form = "nod" if is_nod else "other nod" if label == "nod" else label
    return HeadGesture(annotation.start, annotation.end, form, function)


def _once_each(gestures: list[HeadGesture]) -> list[HeadGesture]:
    """A nod that two tiers mark is one nod."""
    kept, reached = [], -1.0
    for gesture in sorted(gestures):
        if gesture.form != "nod":
            kept.append(gesture)
        elif (gesture.start + gesture.end) / 2 > reached:
            kept.append(gesture)
            reached = gesture.end
    return kept


def _words(annotations: list[Annotation], path: Path) -> list[TimedWord]:
    """An annotation of several words shares its time among them, by their lengths."""
    overlaps = [b for a, b in pairwise(annotations) if (b.start + b.end) / 2 < a.end]
    if len(overlaps) > len(annotations) / 10:
        raise InputError(
            f"{path}: the words on {overlaps[0].tier!r} overlap, first at {overlaps[0].start:g} s, "
            "as if of two recordings or speakers; give a `recording` or `speaker` column"
        )
    timed = []
    for annotation in annotations:
        words = [word for word in annotation.value.split() if not _SILENCE.fullmatch(word)]
        start, letters = annotation.start, sum(map(len, words))
        for word in words:
            share = (annotation.end - annotation.start) * len(word) / letters
            timed.append(TimedWord(word, start, start := start + share))
    return sorted(timed, key=lambda word: word.start)
