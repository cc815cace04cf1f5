"""Made-up heads whose motion is known, and a drawn face that a detector accepts."""

from fractions import Fraction
from types import SimpleNamespace

import av
import cv2
import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from agent_nod.motion.tracking.video import read_frames
from agent_nod.motion.tracks.track import Track

# Each kind of motion as (the axis it is on, hertz).
PROCESSES = {"nod": (1, 2.5), "shake": (0, 2.0), "sweep": (0, 0.3), "bob": (1, 1.0)}


def nodding(time, starts, amplitude=5.0, frequency=2.5, repeats=1):
    """Dips from rest and back, exactly zero in between."""
    cycles = (time[:, None] - np.asarray(starts, float)) * frequency
    return amplitude * (np.sin(np.pi * cycles) ** 2 * ((cycles > 0) & (cycles < repeats))).sum(1)


def bursts(kinds, seed=0, fps=30):
    """Return times and (n, 2) velocities: for each kind 2 s of rest, then 4 s of that process."""
    rng = np.random.default_rng(seed)
    velocity = rng.normal(0, 0.01, (len(kinds), 6 * fps, 2))
    for burst, kind in zip(velocity, kinds, strict=True):
        axis, hertz = PROCESSES[kind]
        pole = 0.97 * np.exp(2j * np.pi * hertz / fps)
        ringing = lfilter([1], np.poly([pole, pole.conjugate()]), rng.normal(size=6 * fps))
        burst[2 * fps :, axis] += 0.3 * ringing[2 * fps :] / ringing[2 * fps :].std()
    return np.arange(velocity.size // 2) / fps, velocity.reshape(-1, 2)


def burst_track(kinds, seed=0):
    return Track.from_velocities(f"track{seed}", *bursts(kinds, seed))


def save_csv(path, header, *columns):
    np.savetxt(path, np.column_stack(columns), "%.6f", ",", header=header, comments="")
    return path


def drawn_face():
    """A 240 x 320 picture with a face about 100 pixels wide at its centre."""
    image = np.full((240, 320), 90, np.uint8)
    for centre, axes, shade in [
        ((160, 120), (46, 62), 200),
        *(((160 + side * 20, 106), (14, 8), 130) for side in (-1, 1)),
        *(((160 + side * 20, 107), (7, 4), 30) for side in (-1, 1)),
        *(((160 + side * 20, 95), (14, 2), 70) for side in (-1, 1)),
        ((160, 134), (9, 3), 120),
        ((160, 151), (17, 4), 80),
    ]:
        cv2.ellipse(image, centre, axes, 0, 0, 360, shade, -1)
    texture = cv2.GaussianBlur(np.random.default_rng(0).normal(0, 60, image.shape), (0, 0), 3)
    return np.clip(cv2.GaussianBlur(image, (0, 0), 2) + texture, 0, 255).astype(np.uint8)


def moved(image, x=0.0, y=0.0, clockwise=0.0, zoom=1.0):
    height, width = image.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), -clockwise, zoom)
    matrix[:, 2] += (x, y)
    return cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REPLICATE)


def turned(image, pitch=0.0, yaw=0.0, roll=0.0, width=100):
    """Turn the face in the middle about its neck, as a cylinder with a wedge for a nose."""
    rotation = Rotation.from_euler("YXZ", [-yaw, pitch, roll], degrees=True).as_matrix()
    middle = np.array(image.shape[::-1]) / 2
    wanted = (np.dstack(np.meshgrid(*map(np.arange, image.shape[::-1]))) - middle) / width
    wanted = source = cv2.resize(wanted, None, fx=0.25, fy=0.25)
    for _ in range(8):  # find the point of the face that lands on each pixel
        x, y = source[..., 0], source[..., 1]
        nose = (1 - abs(x) / 0.13 - abs(y - 0.11) / np.where(y < 0.11, 0.3, 0.12)).clip(min=0)
        depth = -0.55 + 1.7 * (x * x + y * y / 4).clip(max=0.2) - 0.12 * nose
        flat = wanted - depth[..., None] * rotation[:2, 2]
        source = (source + flat @ np.linalg.inv(rotation[:2, :2]).T) / 2
    pixels = cv2.resize((source * width + middle).astype(np.float32), image.shape[::-1])
    return cv2.remap(image, pixels, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def save_video(path, images, times=None, fps=25, rotation=0, pixel_aspect=None):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", fps, {"preset": "ultrafast", "crf": "15"})
        stream.codec_context.time_base, stream.codec_context.thread_count = Fraction(1, 1000), 1
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        if rotation:
            if not hasattr(stream, "set_display_rotation"):
                pytest.skip("this PyAV reads a rotation, but cannot write one")
            stream.set_display_rotation(rotation)
        for index, image in enumerate(images):
            if not index:
                stream.codec_context.height, stream.codec_context.width = image.shape
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "gray")
            frame.pts = round(1000 * (index / fps if times is None else times[index]))
            frame.time_base = Fraction(1, 1000)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@pytest.fixture(scope="session")
def make():
    """This file's helpers."""
    helpers = (nodding, bursts, burst_track, save_csv, moved, turned, save_video)
    return SimpleNamespace(**{helper.__name__: helper for helper in helpers})


@pytest.fixture(scope="session")
def face():
    return drawn_face()


@pytest.fixture(scope="session")
def real_face(data):
    _, image = next(read_frames(data / "video" / "talking-1.mp4"))
    return cv2.resize(image, (256, 256), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="session")
def clip(tmp_path_factory, face):
    """Four seconds of the drawn face, which nods by 6 degrees at 1 s and at 2.6 s."""
    dips = nodding(np.arange(100) / 25, [1, 2.6], amplitude=6, frequency=2)
    return save_video(
        tmp_path_factory.mktemp("clip") / "clip.mp4", (turned(face, dip) for dip in dips)
    )
