"""Tells a sound file that was sent by mistake from bare PCM."""

import re

from agent_nod_bridge import InputError

HEAD = 3_000  # bytes in which a file's format shows
_FORMATS = re.compile(
    rb"(?P<WAV>RIFF....WAVE)|(?P<Ogg>OggS\0)|(?P<FLAC>fLaC[\0\x80])|(?P<AIFF>FORM....AIF)"
    rb"|(?P<MP4>....ftyp)|(?P<WebM>\x1aE\xdf\xa3)"
    # An MP3 with no tag is known only by its frames, which all begin alike.
    rb"|(?P<MP3>ID3[\2-\4]\0|(?P<sync>\xff[\xe3\xf3\xfb])(?!.{2}(?P=sync))"
    rb"(?:.{70,1440}?(?P=sync)){2})",
    re.DOTALL,
)


def refuse_file(head: bytes, chunk: bytes) -> None:
    """`head` is the stream's first HEAD bytes, or as many as came before `chunk`."""
    # Some engines send each sentence as a file.
    starts = [chunk[:12]] if chunk.startswith(b"RIFF") else []
    starts += [head + chunk[:HEAD]] if len(head) < HEAD else []
    for found in filter(None, map(_FORMATS.match, starts)):
        raise InputError(
            f"the audio begins with a header of the {found.lastgroup} format; "
            "send bare 16-bit little-endian mono PCM"
        )
