from fractions import Fraction

import av
import cv2
import numpy as np
import pytest

from agent_nod.motion.tracking.face_tracks import track_video
from agent_nod.motion.tracking.video import read_frames


def test_a_title_in_an_old_encoding_does_not_stop_a_video(tmp_path):
    path = tmp_path / "old.avi"
    with av.open(path, "w") as container:
        container.metadata["title"] = "cafX"
        stream = container.add_stream("mpeg4", 25, width=64, height=64)
        frame = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert len(list(read_frames(path))) == 1


@pytest.mark.parametrize("starts", [(0, 0), (0, 1000), (1000, 0)])
def test_videos_joined_end_to_end_are_read_whole(tmp_path, make, face, starts):
    parts = [
        make.save_video(tmp_path / "part.ts", [image] * 53, start + np.arange(53) / 25).read_bytes()
        for start, image in zip(starts, (face, face[::2, ::2]), strict=True)
    ]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    times, images = zip(*read_frames(tmp_path / "joined.ts"), strict=True)
    np.testing.assert_allclose(times, np.arange(106) / 25, atol=1e-3)
    assert {image.shape for image in images} == {face.shape}


@pytest.mark.parametrize("suffix", [".mkv", ".mp4", ".flv"])
def test_a_video_that_starts_late_is_not_damaged(tmp_path, make, face, suffix):
    video = make.save_video(tmp_path / f"late{suffix}", [face] * 50, 5 + np.arange(50) / 25)
    np.testing.assert_allclose([t for t, _ in read_frames(video)], np.arange(50) / 25, atol=1e-3)


def test_anamorphic_video_is_tracked_as_it_is_shown(tmp_path, make, face):
    shown = [make.moved(face, x=10 * np.sin(frame / 5)) for frame in range(50)]
    stored = [cv2.resize(image, (160, 240), interpolation=cv2.INTER_AREA) for image in shown]
    (square,) = track_video(make.save_video(tmp_path / "a.mp4", shown))
    (wide,) = track_video(make.save_video(tmp_path / "b.mp4", stored, pixel_aspect=Fraction(2)))
    np.testing.assert_allclose(wide.rows[:, 1], square.rows[:, 1], atol=0.05)
    np.testing.assert_allclose(wide.rows[:, 5:8], square.rows[:, 5:8], atol=6)
