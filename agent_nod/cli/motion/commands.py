"""The `motion` commands, of which `track` and `style` are here."""

import sys
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from agent_nod.cli.motion import nods, studies
from agent_nod.cli.motion.options import Detector, Face, Fps, Inputs, Jobs, Radians, Scheduler
from agent_nod.cli.options import Force
from agent_nod_bridge import InputError

app = typer.Typer(help="Study head motion in video and learn styles.", no_args_is_help=True)


@app.command()
def track(
    videos: Annotated[list[Path], Argument(help="Videos, or folders of them.")],
    out: Annotated[Path, Option(metavar="DIR", file_okay=False, help="Gets <stem>.csv.")],
    split: Annotated[bool, Option("--split", help="A split screen: track each half.")] = False,
    each: Annotated[
        bool, Option("--each", help="Track every face, as <stem>.face0.csv...")
    ] = False,
    face: Face = None,
    method: Annotated[Literal["fast", "paper"], Option(help="`paper` is the reference.")] = "fast",
    detector: Detector = None,
    size_tolerance: Annotated[
        float, Option(min=0.05, max=1, help="Reject detections this far from the face's size.")
    ] = 0.2,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Write each video's head angles and velocities as CSV, and print the quality of each track."""
    from msgspec.structs import astuple

    from agent_nod.motion.inputs import VIDEO_SUFFIXES, list_inputs
    from agent_nod.motion.jobs import Workers
    from agent_nod.motion.tracking.batch import track_videos
    from agent_nod.motion.tracking.face_tracks import Quality, Tracking
    from agent_nod.tables import format_csv

    if split + each + (face is not None) > 1:
        raise InputError("give only one of --split, --each and --face")
    faces: Literal["main", "split", "each"] = "split" if split else "each" if each else "main"
    tracking = Tracking(faces if face is None else face, method, detector, size_tolerance)
    videos = list_inputs(videos, VIDEO_SUFFIXES)
    tracks, failures = track_videos(videos, out, tracking, Workers(jobs, scheduler), force)
    if tracks:
        rows = [(name, *astuple(quality)) for name, quality in tracks.items()]
        sys.stdout.write(format_csv(["track", *Quality.__struct_fields__], rows))
    raise typer.Exit(1 if failures else 0)


app.command()(nods.nods)


@app.command()
def style(
    inputs: Inputs,
    out: Annotated[Path, Option(metavar="FILE.json", dir_okay=False, help="Its stem is its name.")],
    face_width: Annotated[
        float | None, Option(min=1e-6, help="For x,y tracks: the face's width in their unit.")
    ] = None,
    note: Annotated[str, Option(help="Added to the file's `source`, such as a credit.")] = "",
    speaking: Annotated[
        list[Path] | None,
        Option(
            exists=True,
            dir_okay=False,
            help="An input's sound, or table of `speaking`. Repeatable.",
        ),
    ] = None,
    face: Face = None,
    detector: Detector = None,
    fps: Fps = None,
    radians: Radians = False,
    jobs: Jobs = None,
    force: Force = False,
) -> None:
    """Learn how one person moves, as a file for `--style`."""
    from agent_nod.motion.inputs import Reading, list_inputs, outputs_from, read_tracks
    from agent_nod.motion.jobs import Workers
    from agent_nod.motion.speaking import read_turns
    from agent_nod.motion.style import learn_style

    files = list_inputs(inputs)
    if speaking and len(speaking) != len(files):
        raise InputError(
            f"give --speaking once for each of the {len(files)} inputs, in their order"
        )
    outputs = outputs_from(files, inputs, [detector, *(speaking or ())], force)
    outputs.claim(out)
    reading = Reading(face, detector, fps, radians)
    tracks, faults = read_tracks(files, inputs, reading, Workers(jobs))
    if faults:
        raise faults[0]
    sources = dict(zip(files, speaking or files, strict=True))
    turns = [read_turns(sources[file], reading) for file in tracks]
    for file, spans in zip(tracks, turns, strict=True):
        if speaking and spans is None:
            raise InputError(f"{sources[file]} has no speech, and no `speaking` column")
    learnt = learn_style(list(tracks.values()), face_width, note, turns)
    outputs.write_text(out, learnt.to_json())
    print(
        f"{out}: {learnt.nods.per_minute:g} nods a minute, of {learnt.nods.amplitude:g} degrees, "
        f"at {learnt.nods.frequency:g} Hz, with {learnt.nods.repeats:g} cycles"
    )
    sizes = learnt.speaking.posture, learnt.speaking.beat, learnt.listening
    for name, axes in zip(("postures", "beats", "listening"), sizes, strict=True):
        print("{}: pitch {:g}, yaw {:g}, roll {:g} degrees".format(name, *axes))


for command in (studies.kinemes, studies.classify, studies.similarity):
    app.command()(command)
