"""The fast front end beside the paper's and beside decoding alone, in frames per CPU second.

python benchmarks/motion_track.py VIDEO...     speed and agreement on each clip
python benchmarks/motion_track.py --hour VIDEO peak memory on the clip looped for up to an hour
python benchmarks/motion_track.py --pose VIDEO... angles against each clip's <stem>.angles.csv
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import numpy as np
import psutil
from scipy.signal import butter, sosfiltfilt

from agent_nod.motion.tracking.face_tracks import Tracking, track_video


def timed(work, repeats):
    """Return the last result and the median CPU seconds."""
    seconds = []
    for _ in range(repeats):
        began = time.process_time()
        result = work()
        seconds.append(time.process_time() - began)
    return result, float(np.median(seconds))


def decode(video):
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return [(frame.height, frame.width) for frame in container.decode(video=0)]


def compare(video):
    shapes, decoding = timed(lambda: decode(video), 3)
    (fast,), ours = timed(lambda: track_video(video), 3)
    (paper,), theirs = timed(lambda: track_video(video, Tracking(method="paper")), 1)
    both = np.isfinite(fast.rows[:, 1] + paper.rows[:, 1])
    r = [np.corrcoef(fast.rows[both, c], paper.rows[both, c])[0, 1] for c in range(1, 5)]
    frames, (height, width) = len(shapes), shapes[0]
    print(
        f"| {video.stem}, {width}x{height} | {frames / theirs:.0f} | {frames / ours:.0f} "
        f"| {frames / decoding:.0f} | {theirs / ours:.0f}x | {ours / decoding:.2f}x "
        f"| {r[0]:.2f}, {r[1]:.2f} | {r[2]:.2f}, {r[3]:.2f} |"
    )


def compare_pose(video, skipped):
    """Correlation and size at 0.3 to 4 Hz, with the video's first `skipped` frames left out."""
    true = np.loadtxt(video.with_suffix(".angles.csv"), delimiter=",", skiprows=1)
    ours = track_video(video)[0].columns("pitch", "yaw", "roll")[skipped:][: len(true)]
    band = butter(2, (0.3, 4), "bandpass", fs=1 / np.diff(true[:, 0]).mean(), output="sos")
    pairs = list(zip(sosfiltfilt(band, ours.T), sosfiltfilt(band, true[:, 1:].T), strict=True))
    r = ", ".join(f"{np.corrcoef(a, b)[0, 1]:.2f}" for a, b in pairs)
    size = ", ".join(f"{a.std() / b.std():.2f}" for a, b in pairs)
    print(f"| {video.stem} | {skipped} | {r} | {size} |")


def loop_and_track(video, minutes, folder):
    """Run the command on the clip, looped by ffmpeg, and watch its memory."""
    looped = folder / f"{minutes}{video.suffix}"
    loop = ["-stream_loop", "-1", "-i", video, "-an", "-c", "copy", "-t", str(60 * minutes)]
    subprocess.run(["ffmpeg", "-v", "error", *loop, looped], check=True)
    command = [sys.executable, "-m", "agent_nod", "motion", "track", looped, "--out", folder]
    process, peak, seconds = psutil.Popen(command, stdout=subprocess.DEVNULL), 0, 0.0
    while process.poll() is None:
        peak, seconds = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.02)
    rows = len((folder / f"{minutes}.csv").read_text().splitlines()) - 1
    print(f"{minutes} min, {rows} frames: {seconds:.0f} CPU s, peak {peak / 1e6:.0f} MB")


if __name__ == "__main__":
    if sys.argv[1] == "--hour":
        with tempfile.TemporaryDirectory() as scratch:
            for length in (6, 60):
                loop_and_track(Path(sys.argv[2]), length, Path(scratch))
    elif sys.argv[1] == "--pose":
        print("| Clip | Frames skipped | r: pitch, yaw, roll | Size |")
        for name in sys.argv[2:]:
            for frames in (0, 2):
                compare_pose(Path(name), frames)
    else:
        print("| Clip | Paper | Fast | Decoding | Speed-up | Over decoding | r: x, y | r: others |")
        for name in sys.argv[1:]:
            compare(Path(name))
