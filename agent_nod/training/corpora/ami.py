"""Reads the AMI Meeting Corpus's manual annotations, as a folder or the released zip."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from agent_nod.training.corpora.corpus import (
    Corpus,
    HeadGesture,
    Recording,
    Segment,
    Span,
    choose_series,
)
from agent_nod_bridge import InputError, TimedWord

NITE = "{http://nite.sourceforge.net/}"
FUNCTIONS = {"concord_signal": "agree", "emphasis_signal": "emphasis"}
# The release has these head files crossed: their emphasis falls in the other's speech.
SWAPPED_HEADS = {
    f"IS1000{meeting}.{one}": f"IS1000{meeting}.{other}"
    for meeting in "ab"
    for one, other in ("CD", "DC")
}

_WORDS_FILE = re.compile(r"([A-Z]{2}\d{4})[a-z]?\.[A-Z]\.words\.xml")
_ID = re.compile(r"id\(([^)]+)\)")


def read_ami(path: Path, series: Sequence[str] = (), *, heads_only: bool = True) -> Corpus:
    """Read the speakers of meetings with head gestures or, without `heads_only`, of all."""
    if path.is_dir():
        return _Release({f.name: f.read_bytes for f in path.rglob("*.xml")}).read(
            series, heads_only
        )
    try:
        with zipfile.ZipFile(path) as archive:
            files = {PurePosixPath(n).name: zipfile.Path(archive, n) for n in archive.namelist()}
            return _Release({n: f.read_bytes for n, f in files.items()}).read(series, heads_only)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is not the AMI annotations' folder or zip: {error}") from None


class _Release:
    def __init__(self, files: dict[str, Callable[[], bytes]]) -> None:
        self._files = files
        self._left_out: Counter[str] = Counter()

    def read(self, series: Sequence[str], heads_only: bool) -> Corpus:
        names = sorted(f.removesuffix(".words.xml") for f in self._files if _WORDS_FILE.match(f))
        if heads_only:
            filmed = {_meeting(file) for file in self._files if file.endswith(".head.xml")}
            names = [name for name in names if _meeting(name) in filmed]
        if not names:
            raise InputError("found no AMI words with head gestures (words/ and headGesture/)")
        chosen = choose_series({name[:6] for name in names}, series)
        acts = {
            kind.get(f"{NITE}id"): kind.get("gloss", "").lower()
            for kind in self._parse("da-types.xml").iter("da-type")
            if kind.get(f"{NITE}id", "").startswith("ami_da_")
        }
        recordings = []
        for name in names:
            if name[:6] in chosen:
                try:
                    recordings.append(self._recording(name, acts))
                except (KeyError, ValueError) as error:
                    raise InputError(f"cannot read the annotations of {name}: {error}") from None
        people = {
            f"{meeting.get('observation')}.{speaker.get('nxt_agent')}": speaker.get("global_name")
            for meeting in self._parse("meetings.xml")
            for speaker in meeting
        }
        for recording in recordings:
            recording.speaker = people.get(recording.name) or recording.speaker
        return Corpus(recordings, self._left_out)

    def _parse(self, file: str) -> Element:
        """Parse bytes, so that the declared encoding holds. A missing file is an empty one."""
        try:
            return ElementTree.fromstring(self._files.get(file, lambda: b"<missing/>")())
        except ElementTree.ParseError as error:
            raise InputError(f"{file} is damaged: {error}") from None

    def _recording(self, name: str, acts: dict[str | None, str]) -> Recording:
        words, bounds = self._words(name)
        recording = Recording(name, _meeting(name), name[:6], name[:6] + name[-2:], words)
        recording.gestures, recording.observed = self._head(SWAPPED_HEADS.get(name, name))
        if recording.observed and not any(gesture.form for gesture in recording.gestures):
            self._left_out["head files that never give a form, but for their emphasis signals"] += 1
            recording.has_forms = False
            recording.observed *= bool(recording.gestures)  # with none, it was never annotated
        for act in self._parse(f"{name}.dialog-act.xml").iter("dact"):
            kind, children = _targets(act, "pointer"), _targets(act, "child")
            if not kind or kind[0] not in acts:
                self._left_out["dialog acts with no type"] += 1
            elif children and (first := bounds[children[0]][0]) < (stop := bounds[children[-1]][1]):
                recording.segments.append(Segment(acts[kind[0]], first, stop))
        return recording

    def _words(self, name: str) -> tuple[list[TimedWord], dict[str, tuple[int, int]]]:
        """Also return, for each element's id, how many words there are before and after it."""
        words: list[TimedWord] = []
        bounds = {}
        for element in self._parse(f"{name}.words.xml"):
            before = len(words)
            text = (element.text or "").strip().replace("_", "")  # T_V_ spells TV
            start, end = element.get("starttime"), element.get("endtime")
            if element.tag != "w" or not text:
                pass  # laughter, coughs and gaps
            elif element.get("punc") == "true":
                if words:
                    words[-1].text += text
            elif start is None or end is None:
                self._left_out["words with no time"] += 1
            else:
                onset = max(float(start), words[-1].start if words else 0.0)
                words.append(TimedWord(text, onset, max(onset, float(end))))
            bounds[element.attrib[f"{NITE}id"]] = before, len(words)
        return words, bounds

    def _head(self, name: str) -> tuple[list[HeadGesture], list[Span]]:
        if f"{name}.head.xml" not in self._files:
            self._left_out["speakers with no head file"] += 1
            return [], []
        elements = self._parse(f"{name}.head.xml").findall("head")
        gestures, hidden, last = [], [], 0.0
        for element in elements:
            if element.get("starttime") is None or element.get("endtime") is None:
                self._left_out["head spans with no time"] += 1
                continue
            start, end = float(element.attrib["starttime"]), float(element.attrib["endtime"])
            kind, form, last = element.get("type", ""), element.get("form", ""), max(last, end)
            if kind == "off_camera":
                hidden.append(Span(start, end))
            elif form or kind != "no_comm_head":
                gestures.append(HeadGesture(start, end, form, FUNCTIONS.get(kind, kind)))
        edges = [0.0, *(time for span in sorted(hidden) for time in span), last]
        return sorted(gestures), list(map(Span, edges[::2], edges[1::2]))


def _meeting(name: str) -> str:
    return name.partition(".")[0]


def _targets(element: Element, tag: str) -> list[str]:
    return [id for link in element.iter(NITE + tag) for id in _ID.findall(link.get("href", ""))]
