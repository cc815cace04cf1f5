"""Tracking many videos. One bad file does not stop the rest, and an interrupted run resumes."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import msgspec
from msgspec import Struct

from agent_nod.files import file_name, printable
from agent_nod.motion.jobs import Workers, is_heavy
from agent_nod.motion.tracking.face_tracks import Quality, Tracking, track_video
from agent_nod.motion.tracking.faces import load_detector
from agent_nod.motion.tracking.flow_tracker import MAX_FACES
from agent_nod.outputs import Outputs, is_unchanged, read_receipt
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

Qualities = dict[str, Quality]  # by what each track's name adds to the video's, such as ".left"


class _Note(Struct):
    """Kept with each of a video's tracks, so a later run knows that they are whole and current."""

    tracking: str
    tracks: Qualities


class _FirstReceipt(Struct):
    """What version 0.1 wrote to `.tracked/<stem>.json`."""

    made_from: str
    tracks: dict[str, Quality]


def track_videos(
    videos: Sequence[Path], folder: Path, tracking: Tracking, workers: Workers, force: bool = False
) -> tuple[dict[str, Quality], int]:
    """Write each video's tracks to `folder`. Return their quality by name, and how many failed."""
    load_detector(tracking.detector)  # a bad one should fail once, not for each video
    done: dict[Path, Qualities] = {}
    pending: dict[Path, _Job] = {}
    for video in videos:
        try:
            source = video.absolute()  # a cluster's workers start elsewhere
            job = _Job(source, folder.absolute(), tracking, Outputs([source], force=force))
            if tracks := job.finished():
                log.info("%s: already tracked", video.name)
                done[video] = tracks
            else:
                job.claim()
                pending[video] = job
        except (InputError, OSError) as error:
            log.error("error: %s", error)
    results = workers.map(_Job.run, list(pending.values()), "Tracking", is_heavy(list(pending)))
    for video, result in zip(pending, results, strict=True):
        if isinstance(result, dict):
            done[video] = result
        else:
            log.error("error: %s", result)
    by_name: dict[str, Quality] = {}
    for video in filter(done.__contains__, videos):
        by_name |= {printable(video.stem) + side: each for side, each in done[video].items()}
        if tracking.faces == "split" and len(done[video]) == 1:
            log.warning("%s: only one half has a face", video.name)
        if tracking.faces == "main" and done[video][""].faces_in_view > 1:
            log.warning("%s: took the most prominent face; see --face, --each, --split", video.name)
    return by_name, len(videos) - len(done)


@dataclass(frozen=True)
class _Job:
    """One video's tracking."""

    video: Path
    folder: Path
    tracking: Tracking
    outputs: Outputs

    def finished(self) -> Qualities:
        """Return the tracks that an earlier run left with these options, if none is missing."""
        text = next(filter(None, map(self.outputs.note, self._possible_paths())), None)
        note = msgspec.json.decode(text, type=_Note) if text else _Note("", {})
        paths = [self._path(side) for side in note.tracks]
        whole = note.tracking == repr(self.tracking) and {*map(self.outputs.note, paths)} == {text}
        if not whole or (self.outputs.force and not all(map(is_unchanged, paths))):
            return {}
        return note.tracks

    def claim(self) -> None:
        self._adopt_first_version()
        self.outputs.claim(*self._possible_paths())

    def run(self) -> Qualities | InputError | OSError:
        try:
            name = printable(self.video.stem)
            faces = {f.name.removeprefix(name): f for f in track_video(self.video, self.tracking)}
            tracks = {side: face.quality for side, face in faces.items()}
            note = msgspec.json.encode(_Note(repr(self.tracking), tracks)).decode()
            for side, face in faces.items():
                with self.outputs.writing(self._path(side), note) as path:
                    face.save(path)
            written = set(map(self._path, faces))
            self.outputs.remove_stale(
                path for path in self._possible_paths() if path.exists() and path not in written
            )
        except (InputError, OSError) as error:
            return error
        return tracks

    def _path(self, side: str) -> Path:
        return self.folder / file_name(self.video.stem, f"{side}.csv")

    def _possible_paths(self) -> list[Path]:
        """Where its tracks may go. Which faces it has is not known before the work."""
        if self.tracking.faces == "each":
            more = takewhile(Path.exists, (self._path(f".face{n}") for n in count(MAX_FACES)))
            return [*(self._path(f".face{n}") for n in range(MAX_FACES)), *more]
        sides = (".left", ".right") if self.tracking.faces == "split" else ("",)
        return list(map(self._path, sides))

    def _adopt_first_version(self) -> None:
        """Tracks that version 0.1 made from this video are ours, unless they were saved since."""
        path = self.folder / ".tracked" / f"{self.video.stem}.json"
        try:
            receipt = msgspec.json.decode(path.read_bytes(), type=_FirstReceipt)
        except (OSError, ValueError):
            return
        video = self.video.stat()
        if receipt.made_from.startswith(f"{self.video.name} {video.st_size} {video.st_mtime_ns} "):
            for track in (self.folder / f"{name}.csv" for name in receipt.tracks):
                untouched = track.is_file() and track.stat().st_mtime <= path.stat().st_mtime
                if untouched and not read_receipt(track):
                    self.outputs.record(track)
