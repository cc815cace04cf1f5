"""`agent-nod rebuild-models`: makes every learnt file of `models/` again from public data."""

from pathlib import Path
from typing import Annotated

from typer import Option


def rebuild_models(
    ami: Annotated[Path, Option(exists=True, help="AMI's annotations.")],
    prosody: Annotated[Path, Option(exists=True, help="The Helsinki Prosody Corpus.")],
    text: Annotated[Path, Option(exists=True, help="Assistant turns, one a line.")],
    teacher: Annotated[str, Option(help="The spaCy pipeline to imitate.")] = "en_core_web_sm",
    out: Annotated[Path, Option(metavar="DIR")] = Path("models"),
    seed: int = 0,
) -> None:
    """Rebuild the shipped models; see models/README.md."""
    from agent_nod.training.shipped import rebuild

    rebuild(ami, prosody, text, teacher, out, seed)
