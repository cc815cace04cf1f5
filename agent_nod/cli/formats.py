"""Which format `agent-nod plan` writes."""

from enum import StrEnum
from pathlib import Path

from agent_nod_bridge import InputError


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CURVE = "curve"
    BML = "bml"
    SMARTBODY = "smartbody"


CLIPS = ".glb", ".vrma", ".bvh"
BY_SUFFIX = {
    **dict.fromkeys(["", ".txt"], Format.TABLE),
    **dict.fromkeys([".json", ".jsonl"], Format.JSON),
    **dict.fromkeys([".bml", ".xml"], Format.BML),
    ".csv": Format.CURVE,
}


def choose_format(given: Format | None, out: Path | None) -> str:
    """Return a `Format`, or a clip's suffix."""
    suffix = out.suffix.lower() if out else ""
    if suffix in CLIPS:
        if given:
            raise InputError(f"{out} would be a clip, not {given}; leave out --format")
        return suffix
    if chosen := given or BY_SUFFIX.get(suffix):
        return chosen
    known = ", ".join(filter(None, [*CLIPS, *BY_SUFFIX]))
    raise InputError(f"{out}: end the name with one of {known}, or give a --format")
