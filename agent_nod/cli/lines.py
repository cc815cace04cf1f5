"""The lines of `agent-nod plan --input`."""

import logging
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from functools import cache
from io import BufferedReader
from pathlib import Path
from typing import Any, cast

import msgspec

from agent_nod.files import decode_text
from agent_nod_bridge import InputError
from agent_nod_bridge.protocol.utterance import Utterance

log = logging.getLogger(__name__)

FIELDS = [
    name for name in Utterance.__struct_fields__ if name not in ("final", "flush", "sample_rate")
]
LONGEST_PATH = 4096
ENVELOPE = "v", "type", "agent", "id"  # a request saved from the wire may be a line
NOT_FOR_A_LINE = (
    "flush",
    "sample_rate",
    "hold",
    "format",
    "plot",
    "timings",
    "model",
    "key_words",
    "spacy_model",
)


def read_lines(path: Path) -> Iterator[str]:
    """Standard input is read as it comes, so that a program can ask and wait for each plan."""
    pieces: Any = cast(BufferedReader, sys.stdin.buffer) if str(path) == "-" else None
    if pieces is None or b"\0" in pieces.peek(4)[:4]:  # UTF-16 cannot be cut at newline bytes
        pieces = [pieces.read() if pieces else path.read_bytes()]
    for piece in pieces:
        yield from decode_text(piece, path).removesuffix("\n").split("\n")


def parse_line(line: str, folder: Path, *, table: bool) -> dict[str, Any]:
    """Return an utterance's fields, refusing any that cannot have the effect it was meant to."""
    try:
        fields = msgspec.json.decode(line, type=dict[str, Any] | str)
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(str(error)) from None
    if isinstance(fields, str):
        return {"text": fields}
    if fields.pop("final", True) is not True or fields.get("type", "speak") != "speak":
        raise InputError("each line is one whole utterance: `final` is true, and `type` is speak")
    if table and fields.get("fps"):
        raise InputError("`fps` is for --format json")
    for name in fields.keys() - {*FIELDS, *ENVELOPE}:
        _check_unknown(name)
    fields = {name: value for name, value in fields.items() if name in FIELDS}
    if (audio := fields.get("audio")) is None:
        return fields
    if not isinstance(audio, str) or len(audio) > LONGEST_PATH or "\0" in audio:
        raise InputError("in a line of --input, `audio` is the path of a sound file")
    return fields | audio_fields(Path(audio) if Path(audio).exists() else folder / audio)


def audio_fields(path: Path) -> dict[str, Any]:
    from agent_nod.audio import read_audio

    samples, rate = read_audio(path)
    return {"audio": samples, "sample_rate": rate}


@cache
def _check_unknown(name: str) -> None:
    if name in NOT_FOR_A_LINE:
        raise InputError(f"`{name}` has no meaning in a line of --input")
    if meant := get_close_matches(name.lower(), FIELDS, 1, 0.75):
        raise InputError(f"unknown field `{name}`; did you mean `{meant[0]}`?")
    log.warning("passing over the field %.60r, which is not an utterance's", name)
