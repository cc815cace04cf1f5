"""`agent-nod rebuild-models`: makes every learnt file of `models/` again from public data."""

from pathlib import Path
from typing import Annotated

from typer import Option

from agent_nod.cli.motion import commands as motion
from agent_nod.cli.options import Force
from agent_nod.outputs import Outputs
from agent_nod_bridge import InputError

TRACK_CREDIT = (
    "The track is sample 1 of gokmenm/hma_kinesics (MIT licence, copyright 2024 gokmenm)."
)


def rebuild_models(
    ami: Annotated[Path, Option(exists=True, help="AMI's annotations.")],
    prosody: Annotated[Path, Option(exists=True, help="The Helsinki Prosody Corpus.")],
    text: Annotated[Path, Option(exists=True, help="Assistant turns, one a line.")],
    track: Annotated[Path, Option(exists=True, help="hma_kinesics' sample1.poses_rad.")],
    answers: Annotated[list[Path], Option(exists=True, help="Replies labelled yes, no or maybe.")],
    cmudict: Annotated[Path | None, Option(exists=True, help="CMUdict's cmudict.dict.")] = None,
    kokoro: Annotated[
        Path | None, Option(exists=True, file_okay=False, help="The folder of Kokoro's voices.")
    ] = None,
    teacher: Annotated[str, Option(help="The spaCy pipeline to imitate.")] = "en_core_web_sm",
    out: Annotated[Path, Option(metavar="DIR")] = Path("models"),
    seed: int = 0,
    force: Force = False,
) -> None:
    """Rebuild the shipped models, with --cmudict and --kokoro those of audio too.

    See models/README.md.
    """
    from agent_nod.motion.inputs import outputs_from
    from agent_nod.training.corpora.sources import corpus_files
    from agent_nod.training.shipped import FILES, rebuild

    sources, style = [*corpus_files(ami), prosody, text, *answers], out / "styles" / "talker.json"
    outputs = Outputs(sources, named=[ami, prosody, text, *answers], also_read=[track], force=force)
    outputs.claim(*(out / name for name in FILES))
    if cmudict or kokoro:
        if not (cmudict and kokoro and any(kokoro.glob("*.bin"))):
            raise InputError("the audio models need --cmudict, and .bin files in --kokoro")
        from agent_nod.training.audio import shipped as audio

        outputs.claim(*(out / name for name in audio.FILES))
    outputs_from([track], [track], [], force).claim(style)
    rebuild(ami, prosody, text, answers, teacher, out, seed, outputs)
    if cmudict and kokoro:
        audio.rebuild_audio(cmudict, kokoro, prosody, text, out, seed, outputs)
    # Last, since the agent speaks in trial styles, with the models that are installed.
    motion.style([track], style, note=TRACK_CREDIT, fps=25, radians=True, force=force)
