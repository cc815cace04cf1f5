"""Tracking many videos. One bad file does not stop the rest, and an interrupted run resumes."""

import logging
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from agent_nod.files import write_text
from agent_nod.motion.faces import load_detector
from agent_nod.motion.jobs import Workers, is_heavy
from agent_nod.motion.tracking import COLUMNS, Quality, Tracking, track_video
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

RECEIPTS = ".tracked"


class Receipt(Struct):
    """Written after a video's tracks, so a later run knows that they are whole and current."""

    made_from: str
    tracks: dict[str, Quality]
    format: int = 1


def track_videos(
    videos: Sequence[Path], folder: Path, tracking: Tracking, workers: Workers
) -> tuple[dict[str, Quality], list[InputError]]:
    """Write each video's tracks to `folder`. Return their quality by name, and what went wrong."""
    load_detector(tracking.detector)  # a bad one should fail once, not for each video
    results: dict[Path, dict[str, Quality] | InputError] = {}
    for video in videos:
        if receipt := _current_receipt(video, folder, tracking):
            log.info("%s: already tracked", video.name)
            results[video] = receipt.tracks
    pending = [video for video in videos if video not in results]
    absolute = [video.absolute() for video in pending]  # a cluster's workers start elsewhere
    work = partial(_track, folder=folder.absolute(), tracking=tracking)
    results.update(
        zip(pending, workers.map(work, absolute, "Tracking", slow=is_heavy(pending)), strict=True)
    )
    tracks, errors = {}, []
    for video in videos:
        if isinstance(result := results[video], InputError):
            errors.append(result)
            continue
        tracks.update(result)
        if tracking.faces == "split" and len(result) == 1:
            log.warning("%s: only one half has a face", video.name)
        if tracking.faces == "main" and result[video.stem].faces_in_view > 1:
            log.warning("%s: took the most prominent face; see --face, --each, --split", video.name)
    return tracks, errors


def _track(video: Path, folder: Path, tracking: Tracking) -> dict[str, Quality] | InputError:
    try:
        faces = track_video(video, tracking)
        for face in faces:
            _protect(folder / f"{face.name}.csv")
    except InputError as error:
        return error
    _receipt_path(video, folder).unlink(missing_ok=True)
    for face in faces:
        face.save(folder / f"{face.name}.csv")
    receipt = Receipt(_fingerprint(video, tracking), {face.name: face.quality for face in faces})
    write_text(_receipt_path(video, folder), msgspec.json.encode(receipt).decode())
    return receipt.tracks


def _protect(path: Path) -> None:
    """Replace only our own tracks: OpenFace and people also name their files after the video."""
    header = ",".join(COLUMNS).encode()
    if path.is_file():
        with path.open("rb") as file:
            if file.read(len(header)) not in (header, b""):
                raise InputError(
                    f"{path} exists and is not one of our tracks; choose another --out"
                )


def _current_receipt(video: Path, folder: Path, tracking: Tracking) -> Receipt | None:
    try:
        receipt = msgspec.json.decode(_receipt_path(video, folder).read_bytes(), type=Receipt)
    except (OSError, msgspec.DecodeError):
        return None
    whole = all((folder / f"{name}.csv").is_file() for name in receipt.tracks)
    return receipt if whole and receipt.made_from == _fingerprint(video, tracking) else None


def _receipt_path(video: Path, folder: Path) -> Path:
    return folder / RECEIPTS / f"{video.stem}.json"


def _fingerprint(video: Path, tracking: Tracking) -> str:
    status = video.stat()
    return f"{video.name} {status.st_size} {status.st_mtime_ns} {tracking}"
