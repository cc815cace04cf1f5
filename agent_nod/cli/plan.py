"""`agent-nod plan`."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from agent_nod.cli.formats import CLIPS, Format, choose_format
from agent_nod.cli.lines import audio_fields, parse_line, read_lines
from agent_nod.cli.options import Force, KeyWords, Model, Scorer, SpacyModel, Styles, make_planner
from agent_nod.files import read_text, replacing
from agent_nod.outputs import Outputs
from agent_nod_bridge import InputError, Plan, read_timings

if TYPE_CHECKING:
    from agent_nod import NodPlanner

FPS = 60.0  # of a curve or a clip


def plan(
    text: Annotated[str | None, Argument(help="Plain text, Markdown or SSML.")] = None,
    format: Annotated[
        Format | None, Option(case_sensitive=False, help="By default a table, or as --out ends.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a .glb, .vrma or .bvh clip, or any --format, here."),
    ] = None,
    input: Annotated[
        Path | None, Option(metavar="FILE", help="JSON lines of utterances; - is standard input.")
    ] = None,
    audio: Annotated[
        Path | None, Option(metavar="FILE", help="The agent's voice: WAV, FLAC, OGG or MP3.")
    ] = None,
    timings: Annotated[
        Path | None, Option(metavar="FILE", help="A speech engine's own word timings.")
    ] = None,
    engine: Annotated[
        str | None, Option(metavar="NAME", help="Whose timings they are; recognised if absent.")
    ] = None,
    plot: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the plan, as PNG or SVG.")
    ] = None,
    rate: Annotated[float, Option(help="How often the head moves, 0 to 4.")] = 1.0,
    gain: Annotated[float, Option(help="How far it moves, 0 to 3.")] = 1.0,
    ambient: Annotated[float, Option(help="How far it moves between gestures, 0 to 3.")] = 1.0,
    seed: Annotated[int, Option(help="Another seed gives another take.")] = 0,
    language: Annotated[str | None, Option(metavar="TAG", help="Such as de or pt-BR.")] = None,
    act: Annotated[str | None, Option(help="The dialog act; predicted if absent.")] = None,
    fps: Annotated[
        float | None, Option(help="Frames a second, of a curve or clip (60) or json.")
    ] = None,
    explain: Annotated[bool, Option("--explain", help="Show each word's tags and scores.")] = False,
    model: Model = None,
    scorer: Scorer = None,
    styles: Styles = None,
    spacy_model: SpacyModel = None,
    key_words: KeyWords = None,
    force: Force = False,
) -> None:
    """Show the gestures for what an agent says."""
    if (input is None) == (text is None and timings is None and audio is None):
        raise InputError("give either TEXT (or --audio, or --timings) or --input")
    kind = choose_format(format, out)
    sampled = kind in (Format.CURVE, *CLIPS)
    if input and (plot or kind not in (Format.JSON, Format.TABLE)):
        raise InputError("--input gives many plans: use --format json or table, and no --plot")
    if fps and not (sampled or kind == Format.JSON):
        raise InputError("--fps is for --format json or curve, or a clip")
    if explain and kind in CLIPS:
        raise InputError("--explain is for --format table or json")
    if engine and not (timings or input):
        raise InputError("--engine is for --timings or --input")
    sources = [path for path in (input, audio, timings) if path]
    read = [*sources, key_words, *map(Path, styles or ())]
    if out:
        named = [input] if input else []
        results = Outputs(sources, named=named, selection=repr(text), also_read=read, force=force)
        results.claim(out)
    if plot:
        from agent_nod.cli.plot import save_plot

        if out and os.path.realpath(out) == os.path.realpath(plot):
            raise InputError("--out and --plot name the same file")
        plots = Outputs(also_read=read, force=force)
        plots.claim(plot)
    from agent_nod.cli.render import render, render_file

    planner = make_planner(model, scorer, styles, spacy_model, key_words)
    fps = FPS if fps is None and sampled else fps
    options: dict[str, Any] = {"rate": rate, "gain": gain, "act": act, "fps": fps}
    options |= {"ambient": ambient, "seed": seed, "explain": explain, "language": language}
    if input is None:
        if audio:
            options |= audio_fields(audio)
        if timings:
            options["words"] = read_timings(read_text(timings), engine)
            if not options["words"]:
                raise InputError(f"{timings} holds no timed word")
        if plot:
            with plots.writing(plot):
                save_plot(planner.plan(text, **options | {"explain": True}), plot)
        plans = iter([planner.plan(text, **options)])
    else:
        plans = _plan_lines(planner, input, options | {"engine": engine}, table=kind == "table")
    if out is None:
        for each in plans:
            print(render(each, kind), flush=True)
        return
    with results.writing(out), replacing(out) as scratch, scratch.open("wb") as file:
        file.writelines(render_file(each, kind) for each in plans)


def _plan_lines(
    planner: "NodPlanner", input: Path, options: dict[str, Any], *, table: bool
) -> Iterator[Plan]:
    for number, line in enumerate(read_lines(input), 1):
        try:
            if line.strip():
                yield planner.plan(**options | parse_line(line, input.parent, table=table))
        except InputError as error:
            raise InputError(f"{input}, line {number}: {error}") from None
