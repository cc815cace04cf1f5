"""Reading users' files however they were saved, and writing files whole."""

import hashlib
import io
import os
import secrets
import shutil
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from agent_nod_bridge import InputError

ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
LONGEST_NAME = 255  # bytes


def read_text(path: Path) -> str:
    return decode_text(path.read_bytes(), path)


def decode_text(data: bytes, source: Path | str = "the input") -> str:
    """Decode UTF-8, UTF-16 or Windows-1252. Every line ends with a plain newline."""
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding_of(io.BytesIO(data), source)).read()
    except UnicodeError:
        raise not_text(source) from None


def encoding_of(file: BinaryIO, source: Path | str) -> str:
    # Plain ASCII holds no evidence. Passing over it keeps a tracker's huge table out of memory.
    while (block := file.read(2**20)).isascii() and b"\0" not in block:
        if not block:
            return "ascii"
    import chardet

    # Without the padding, a last "é" would pass for a UTF-8 character that was cut short.
    data = b"".join([block, file.read(), b"\n\n"])
    found = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data))
    if not found["encoding"]:
        raise not_text(source)
    return found["encoding"]


def not_text(source: Path | str) -> InputError:
    return InputError(f"{source} is not text in UTF-8, UTF-16 or Windows-1252; save it as UTF-8")


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """List a folder's files of these kinds, less hidden ones, Office's locks and READMEs."""
    strays = (".", "~$", "readme.")
    files = (file for file in folder.iterdir() if not file.name.lower().startswith(strays))
    return sorted(file for file in files if file.suffix.lower() in suffixes and file.is_file())


def printable(name: str) -> str:
    """Spell out the bytes of a file's name that are not UTF-8, which no text can hold."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def file_name(stem: str, ending: str) -> str:
    """Join the two. A stem that is too long for that is cut, and kept distinct by its digest."""
    if len(os.fsencode(stem + ending)) <= LONGEST_NAME:
        return stem + ending
    whole = os.fsencode(stem)
    return f"{whole[:200].decode(errors='ignore')}-{hashlib.sha256(whole).hexdigest()[:8]}{ending}"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file, whose content `path` gets if the block succeeds.

    An existing file keeps its permissions, owner and links. Commands write through `Outputs`,
    which first checks that nothing is lost.
    """
    old = path.stat() if path.exists() else None
    if old and not stat.S_ISREG(old.st_mode):  # a pipe or a device
        yield path
        return
    target = Path(os.path.realpath(path))
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{secrets.token_hex(8)}{path.suffix[:16]}")
    try:
        scratch.touch(0o600 if old else 0o666)
        new = scratch.stat()
        yield scratch
        if old and (old.st_nlink, old.st_uid, old.st_gid) != (1, new.st_uid, new.st_gid):
            shutil.copyfile(scratch, target)  # renaming would part it from its links or owner
            return
        if old:
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
