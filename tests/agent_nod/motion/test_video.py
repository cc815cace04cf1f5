import av
import numpy as np

from agent_nod.motion.video import read_frames


def test_a_title_in_an_old_encoding_does_not_stop_a_video(tmp_path):
    path = tmp_path / "old.avi"
    with av.open(path, "w") as container:
        container.metadata["title"] = "cafX"
        stream = container.add_stream("mpeg4", 25, width=64, height=64)
        frame = av.VideoFrame.from_ndarray(np.zeros((64, 64, 3), np.uint8), "rgb24")
        container.mux([*stream.encode(frame), *stream.encode()])
    path.write_bytes(path.read_bytes().replace(b"cafX", b"caf\xe9"))
    assert len(list(read_frames(path))) == 1
