"""A video's frames: upright, grey, in square pixels and with their true times. And its sound."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream
from numpy.typing import NDArray

from agent_nod.arrays import Image
from agent_nod_bridge import InputError

# In these formats the first plane already is the grey image.
PLANAR_FORMATS = {"gray", "nv12", *(f"yuv{j}{n}p" for j in ("", "j") for n in (420, 422, 444))}
REPAIR = "to keep what can be read, run: ffmpeg -i FILE repaired.mp4"
RESTART = 0.5  # seconds; a clock that goes back further has started again
LEAP = 10.0  # seconds; in formats that are joined end to end, so has one that leaps this far
SOUND_SLACK = 0.1  # seconds by which sound may trail its timestamps
# Before version 19, PyAV refuses a title that is not UTF-8 unless told.
_LENIENT: dict[str, Any] = (
    {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
)


def read_frames(
    path: Path, rough: bool = False, colour: bool = False
) -> Iterator[tuple[float, Image]]:
    """Yield (seconds as a player counts them, image). Raise InputError if the file is damaged.

    `rough` skips the decoder's smoothing of block edges, which a shrunken image does not show.
    With `colour`, an image has a third axis of red, green and blue.
    """
    with _open(path) as container:
        if not container.streams.video:
            raise InputError(f"{path} has no video stream")
        stream = container.streams.video[0]
        stream.codec_context.options = {"skip_loop_filter": "all"} if rough else {}
        time = 0.0
        try:
            for time, image in _decode(container, stream, colour):
                yield time, image
        except av.FFmpegError:
            raise InputError(f"{path} is damaged after {time:.1f} s; {REPAIR}") from None
        promised = _promised_seconds(container, stream)
        if time < 0.9 * promised - 0.5:
            raise InputError(f"{path} is damaged: it ends at {time:.1f} of {promised:.1f} s")


def read_sound(path: Path, rate: int) -> NDArray[np.int16]:
    """Return mono samples from the video's time 0 on; none if it has no sound that can be read."""
    parts, length = [np.zeros(0, np.int16)], 0
    with _open(path) as container, suppress(av.FFmpegError, ValueError):
        resampler, origin = av.AudioResampler("s16", "mono", rate), _first_second(container)
        for frame in container.decode(audio=0) if container.streams.audio else ():
            # Sound may start after the picture, or drop out.
            late = (frame.time or 0) - origin - length / rate
            silence = np.zeros(round(rate * late) if SOUND_SLACK < late < LEAP else 0, np.int16)
            samples = [silence, *(part.to_ndarray()[0] for part in resampler.resample(frame))]
            parts += samples
            length += sum(map(len, samples))
    return np.concatenate(parts)


def _open(path: Path) -> InputContainer:
    if not path.is_file():
        raise InputError(f"{path} is missing")
    try:
        # A playlist in disguise must not make us fetch anything. As plain `options`, this crashes
        # older PyAV on formats that announce their streams late, such as FLV.
        container: InputContainer = av.open(
            str(path.resolve()), "r", container_options={"protocol_whitelist": "file"}, **_LENIENT
        )
    except av.FFmpegError as error:
        raise InputError(f"{path} is damaged or not a video: {error.strerror}") from None
    return container


def _decode(
    container: InputContainer, stream: VideoStream, colour: bool
) -> Iterator[tuple[float, Image]]:
    stream.codec_context.thread_count = 1  # videos run side by side instead
    origin = _first_second(container)
    leap = LEAP if _is_joinable(container) else np.inf
    interval = 1 / float(stream.guessed_rate or 25)
    # AVI stores no presentation times, so where frames are reordered their stamps are wrong.
    counted = container.format.name == "avi" and stream.codec_context.has_b_frames
    quarter_turns, size, last = 0, None, -interval
    for frame in container.decode(stream):
        if size is None:
            quarter_turns = round(frame.rotation / 90)
            stretch = min(max(float(stream.sample_aspect_ratio or 1), 0.25), 4)
            size = round(frame.width * stretch), frame.height
        time = last + interval if counted or frame.time is None else frame.time - origin
        if last >= 0 and not -RESTART < time - last < leap:
            origin += time - last - interval
            time = last + interval
        if frame.is_corrupt and time > 1:  # a recording may start between key frames
            raise av.InvalidDataError(0, "corrupt frame")
        if time > last:
            last = time
            image = cast(Image, frame.to_ndarray(format="rgb24")) if colour else _grey(frame)
            yield time, np.rot90(_resized(image, size), quarter_turns)


def _first_second(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base


def _is_joinable(container: InputContainer) -> bool:
    """Whether files of this format, such as MPEG-TS, can be joined by `cat`."""
    return bool(av.format.Flags(container.format.flags) & av.format.Flags.ts_discont)


def _resized(image: Image, size: tuple[int, int]) -> Image:
    return image if image.shape[1::-1] == size else cast(Image, cv2.resize(image, size))


def _grey(frame: av.VideoFrame) -> Image:
    if frame.format.name not in PLANAR_FORMATS:
        return cast(Image, frame.to_ndarray(format="gray"))
    plane = frame.planes[0]
    rows = np.frombuffer(memoryview(plane), np.uint8).reshape(-1, plane.line_size)
    return rows[: frame.height, : frame.width]


def _promised_seconds(container: InputContainer, stream: VideoStream) -> float:
    """How long the file says its video is, or 0. Its sound may rightly be longer."""
    if _is_joinable(container):
        return 0.0  # it says nothing; the decoder only guesses from the last timestamp
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if len(container.streams) == 1:  # this and the next count from 0, not from the first frame
        return (container.duration or 0) / av.time_base - _first_second(container)
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))  # Matroska
    except (KeyError, ValueError):
        return 0.0
    return 3600 * hours + 60 * minutes + seconds - _first_second(container)
