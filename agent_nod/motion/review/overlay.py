"""A copy of a video with the head's pose, its trace and its nods drawn on."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
import cv2
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from agent_nod.arrays import FloatArray, Image, runs
from agent_nod.files import replacing
from agent_nod.motion.nods import Nod
from agent_nod.motion.tracking.face_tracks import FaceTrack
from agent_nod.motion.tracking.video import read_frames, read_sound

LONGEST_SIDE, STRIP = 720, 120  # pixels
SECONDS, DEGREES = 3, 15  # that the strip shows to either side
SOUND_RATE = 16_000
WHITE, GREY = (255, 255, 255), (120, 120, 120)
COLOURS = {"nod": (80, 170, 255), "shake": (255, 140, 60), "labelled": (80, 220, 110)}
# A square around the face, and a line from its middle the way that the face points.
_SQUARE = np.array([(-0.4, -0.45, 0), (0.4, -0.45, 0), (0.4, 0.5, 0), (-0.4, 0.5, 0)])
_POINTER = np.array([(0, 0, 0), (0, 0, -1.0)])

Spans = Sequence[tuple[float, float]]


def save_overlay(
    video: Path, face: FaceTrack, nods: Sequence[Nod], labelled: Spans, path: Path
) -> None:
    times, angles = face.rows[:, 0], face.columns("pitch", "yaw", "roll")
    boxes = face.columns("face_x", "face_y", "face_width")
    marks = [(n.start, n.end, n.kind) for n in nods] + [(*span, "labelled") for span in labelled]
    sound, sent = read_sound(video, SOUND_RATE), 0
    with replacing(path) as scratch, av.open(str(scratch), "w") as container:
        rate = Fraction(1 / float(np.median(np.diff(times)))).limit_denominator(1001)
        stream = container.add_stream("h264", rate, {"preset": "veryfast"})
        stream.codec_context.time_base = Fraction(1, 10_000)
        if len(sound):
            # With its defaults, the encoder can search for ever on quiet sound at this rate.
            options = {"b": "40000", "aac_coder": "fast"}
            container.add_stream("aac", SOUND_RATE, options, layout="mono")
        frames = zip(read_frames(video, colour=True), angles, boxes, strict=False)
        for index, ((time, image), pose, box) in enumerate(frames):
            zoom = LONGEST_SIDE / max(image.shape)
            size = [2 * max(1, round(zoom * side / 2)) for side in image.shape[1::-1]]
            picture = cast(Image, cv2.resize(image, size, interpolation=cv2.INTER_AREA))
            _draw_pose(
                picture, pose, zoom * box, next((n for n in nods if n.start <= time <= n.end), None)
            )
            picture = np.vstack([picture, _strip(size[0], time, times, angles, marks)])
            if not index:
                stream.codec_context.height, stream.codec_context.width = picture.shape[:2]
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            frame.pts, frame.time_base = round(10_000 * time), Fraction(1, 10_000)
            container.mux(stream.encode(frame))
            sent += _send_sound(container, sound[sent : round(SOUND_RATE * (time + 0.05))], sent)
        container.mux(stream.encode())
        for voice in container.streams.audio:
            container.mux(voice.encode())


def _send_sound(container: OutputContainer, samples: NDArray[np.int16], first: int) -> int:
    if len(samples):
        frame = av.AudioFrame.from_ndarray(samples[None], "s16", "mono")
        frame.sample_rate, frame.pts = SOUND_RATE, first
        container.mux(container.streams.audio[0].encode(frame))
    return len(samples)


def _draw_pose(picture: Image, pose: FloatArray, box: FloatArray, nod: Nod | None) -> None:
    if np.isnan(pose).any():
        return _write(picture, "no face", 26, WHITE)
    pitch, yaw, roll = pose
    rotation = Rotation.from_euler("YXZ", [-yaw, pitch, roll], degrees=True)
    colour = COLOURS[nod.kind] if nod else WHITE
    for shape in (_SQUARE, _POINTER):
        _line(
            picture, box[:2] + box[2] * rotation.apply(shape)[:, :2], colour, 4 if nod else 2, True
        )
    _write(picture, f"pitch {pitch:+.1f}  yaw {yaw:+.1f}  roll {roll:+.1f}", 26, WHITE)
    if nod:
        text = (
            f"{nod.kind}: {nod.amplitude:.1f} deg x{nod.repeats}, confidence {nod.confidence:.2f}"
        )
        _write(picture, text, 54, colour)
    return None


def _strip(
    width: int,
    now: float,
    times: FloatArray,
    angles: FloatArray,
    marks: list[tuple[float, float, str]],
) -> Image:
    """Pitch and yaw around this moment, over the nods and above the user's own."""
    strip = np.full((STRIP, width, 3), 24, np.uint8)

    def x(time: FloatArray) -> FloatArray:
        return np.asarray(((time - now) / SECONDS + 1) * width / 2)

    for start, end, kind in marks:
        if end > now - SECONDS and start < now + SECONDS:
            left, right = x(np.array([start, end])).clip(0, width).astype(int)
            top, shade = (STRIP - 8, 1.0) if kind == "labelled" else (0, 0.35)
            strip[top:, left : right + 1] = np.multiply(shade, COLOURS[kind])
    near = slice(*times.searchsorted([now - SECONDS, now + SECONDS]))
    for axis, kind in ((1, "shake"), (0, "nod")):
        values = angles[near, axis]
        for run in runs(np.isfinite(values)):
            heights = (1 + (values[run] - np.nanmean(values)) / DEGREES) * STRIP / 2
            _line(strip, np.column_stack([x(times[near][run]), heights]), COLOURS[kind], 2, False)
    strip[:, width // 2] = GREY
    _write(strip, f"{now:.1f} s", 22, WHITE)
    return strip


def _line(
    image: Image, points: FloatArray, colour: Sequence[int], width: int, closed: bool
) -> None:
    sixteenths = np.round(16 * points).astype(np.int32)
    cv2.polylines(image, [sixteenths], closed, colour, width, cv2.LINE_AA, shift=4)


def _write(image: Image, text: str, height: int, colour: Sequence[int]) -> None:
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.6, 1)
    image[height - 19 : height + 8, 4 : width + 16] //= 3
    cv2.putText(image, text, (10, height), cv2.FONT_HERSHEY_SIMPLEX, 0.6, colour, 1, cv2.LINE_AA)
