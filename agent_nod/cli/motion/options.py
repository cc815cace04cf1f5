"""The options that several `agent-nod motion` commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Inputs = Annotated[list[Path], Argument(help="Videos, track files, or folders of them.")]
Face = Annotated[
    int | None,
    Option(min=0, help="A table's face_id, or else the face's place from the left, from 0."),
]
Detector = Annotated[
    Path | None,
    Option(
        exists=True,
        dir_okay=False,
        resolve_path=True,
        help="A YuNet .onnx file, to use in place of the Haar cascade.",
    ),
]
Fps = Annotated[
    float | None, Option(min=5, max=1000, help="The frame rate of track files that have no time.")
]
Radians = Annotated[bool, Option("--radians", help="The pitch, yaw and roll columns are radians.")]
Jobs = Annotated[int | None, Option(min=1, help="Processes to use.  [default: one a core]")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on this Dask cluster, which sees the files.")
]
Size = Annotated[
    int | None, Option(min=1, max=100, help="How many kinemes to learn.  [default: 9, if it can]")
]
Saved = Annotated[
    Path | None,
    Option("--kinemes", metavar="DIR", help="Apply these saved kinemes, and learn none."),
]
Ensemble = Annotated[int, Option(min=1, max=1000, help="Mixtures to fit, each from its own start.")]
Order = Annotated[int, Option(min=2, max=24, help="The order of linear prediction.")]
Seed = Annotated[int, Option(min=0, max=1_000_000)]
Format = Annotated[Literal["text", "json"], Option("--format")]
