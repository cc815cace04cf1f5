"""Does a style carry a person's nods to the agent, and come back from the agent's own curve?

Films a real frame nodding for a minute in four ways, learns a style from each film, has the agent
speak in that style, and learns a style from the agent's head angles. Then the same for each preset.

    python benchmarks/motion_style.py VIDEO UTTERANCES.txt
"""

import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path

import av
import cv2
import numpy as np
from msgspec.structs import astuple

from agent_nod.motion.inputs import read_track
from agent_nod.motion.style import learn_style
from agent_nod.motion.tracking.video import read_frames
from agent_nod.planning.style import load_style

FPS = 25
WORDS = 900  # about five minutes of speech
FILMS = {  # nods a minute, pixels, hertz
    "usual": (10, 8, 2.5),
    "twice as often": (20, 8, 2.5),
    "twice as large": (10, 16, 2.5),
    "twice as slow": (10, 8, 1.25),
}


def film(image, path, per_minute, pixels, hertz):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "ultrafast"})
        stream.height, stream.width = image.shape
        for time in np.arange(60 * FPS) / FPS:
            cycles = (time - 1) % (60 / per_minute) * hertz
            shift = np.array([[1, 0, 0], [0, 1, pixels * np.sin(np.pi * min(cycles, 1)) ** 2]])
            moved = cv2.warpAffine(image, shift, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(moved, "gray")))
        container.mux(stream.encode())
    return path


def report(name, style_file, text, folder):
    command = [sys.executable, "-m", "agent_nod", "plan", text, "--style", style_file]
    curve = subprocess.run([*command, "--format", "curve"], check=True, capture_output=True).stdout
    (folder / "curve.csv").write_bytes(curve)
    given = np.array(astuple(load_style(style_file).nods))
    back = np.array(astuple(learn_style([read_track(folder / "curve.csv")]).nods))
    shown = [", ".join(f"{value:.3g}" for value in values) for values in (given, back)]
    print(f"| {name} | {shown[0]} | {shown[1]} | {np.abs(back / given - 1).max():.0%} |")


def main(video, utterances):
    _, frame = next(read_frames(Path(video)))
    image = cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    text = " ".join(Path(utterances).read_text(encoding="utf-8").split()[-WORDS:])
    print("| Style | Nods a minute, degrees, Hz, cycles | From the agent's curve | Worst gap |")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, way in FILMS.items():
            style = learn_style([read_track(film(image, folder / "film.mp4", *way))])
            (folder / "style.json").write_text(style.to_json())
            report(name, folder / "style.json", text, folder)
        for preset in sorted((files("agent_nod_models") / "styles").iterdir()):
            report(preset.stem, preset, text, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
