"""`agent-nod plan`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from agent_nod.cli.lines import audio_fields, parse_line, read_lines
from agent_nod.cli.options import Force, KeyWords, Model, Scorer, SpacyModel, Styles, make_planner
from agent_nod.files import read_text
from agent_nod.outputs import Outputs
from agent_nod_bridge import InputError, read_timings

CURVE_FPS = 60.0


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CURVE = "curve"
    BML = "bml"
    SMARTBODY = "smartbody"


def plan(
    text: Annotated[str | None, Argument(help="Plain text, Markdown or SSML.")] = None,
    format: Annotated[Format, Option(case_sensitive=False)] = Format.TABLE,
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
    fps: Annotated[float | None, Option(help="Frames a second, of curve (60) or json.")] = None,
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
    if input and (plot or format not in (Format.JSON, Format.TABLE)):
        raise InputError("--input gives many plans: use --format json or table, and no --plot")
    if fps and format not in (Format.JSON, Format.CURVE):
        raise InputError("--fps is for --format json or curve")
    if engine and not (timings or input):
        raise InputError("--engine is for --timings or --input")
    if plot:
        from agent_nod.cli.plot import save_plot

        outputs = Outputs(
            also_read=[audio, timings, key_words, *map(Path, styles or ())], force=force
        )
        outputs.claim(plot)
    from agent_nod.cli.render import render

    planner = make_planner(model, scorer, styles, spacy_model, key_words)
    fps = CURVE_FPS if fps is None and format is Format.CURVE else fps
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
            with outputs.writing(plot):
                save_plot(planner.plan(text, **options | {"explain": True}), plot)
        print(render(planner.plan(text, **options), format))
        return
    for number, line in enumerate(read_lines(input), 1):
        try:
            if line.strip():
                fields = (
                    options
                    | {"engine": engine}
                    | parse_line(line, input.parent, table=format == "table")
                )
                print(render(planner.plan(**fields), format), flush=True)
        except InputError as error:
            raise InputError(f"{input}, line {number}: {error}") from None
