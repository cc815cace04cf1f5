"""The one rule for every file that a command writes.

Without `--force`, a file is replaced only if we wrote it, from the same input, and nobody has
changed it since. An input is never replaced. Not every format can carry a mark, so each file gets
a receipt in a hidden folder beside it.
"""

import hashlib
import logging
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import msgspec
from msgspec import Struct

from agent_nod.files import write_text
from agent_nod_bridge import InputError

log = logging.getLogger(__name__)

RECEIPTS = ".agent-nod"
OUR_TIER = "(agent-nod)"  # ends the name of a tier that `train` and `--against` must pass over
SAMPLE = 2**20  # bytes from each end of an input, and from its middle, that identify it


class Receipt(Struct):
    digest: str  # of the file as it was written
    origins: list[str]  # digests, any of which identifies the input that it was made from
    note: str = ""  # for the command's own use
    format: int = 1


class Outputs:
    """What one command writes. `claim` each file before the work, then write it through this.

    Args:
        sources: The files that the result is made from. With none, as for a plot, it may replace
            any other such result that is unchanged.
        named: The files or folders as the user named them. Given these, the same command still
            works after they were edited; otherwise only equal content is the same input.
        selection: Options that choose a part of the sources, and so make them other input.
        also_read: Other inputs, such as settings. They too are never replaced.
    """

    def __init__(
        self,
        sources: Sequence[Path] = (),
        *,
        named: Sequence[Path] = (),
        selection: str = "",
        also_read: Iterable[Path | None] = (),
        force: bool = False,
    ) -> None:
        self.force = force
        self._inputs = [path for path in (*sources, *also_read) if path and path.is_file()]
        identities = [[_fingerprint(path) for path in sources if path.is_file()]]
        identities += [[os.path.realpath(path) for path in named]] if named else []
        self._origins = [_digest(ascii([selection, *sorted(each)])) for each in identities]

    def claim(self, *paths: Path) -> None:
        """Raise InputError unless each of these can be written, and nothing is lost by it."""
        inputs = set(map(_inode, self._inputs))
        for path in paths:
            if path.is_dir():
                raise InputError(f"{path} is a folder; a file is to be written there")
            if path.exists() and not path.is_file():
                continue  # a pipe or a device holds nothing
            if path.exists() and _inode(path) in inputs:
                raise InputError(f"{path} is also an input; choose another place for the output")
            folder = next(each for each in _real(path).parents if each.exists())
            if not (folder.is_dir() and os.access(folder, os.W_OK)):
                raise InputError(f"{path} cannot be written: {folder} is not a writable folder")
            if not self.force and (reason := self._reason_to_keep(path)):
                raise InputError(f"{path} {reason}; choose another place, or give --force")

    @contextmanager
    def writing(self, path: Path, note: str = "") -> Iterator[Path]:
        """Let the block write `path`, by `files.replacing`, and then record it as ours."""
        self.claim(path)  # again, since the work may have taken hours
        yield path
        self.record(path, note)

    def write_text(self, path: Path, text: str) -> None:
        with self.writing(path):
            write_text(path, text)

    def record(self, path: Path, note: str = "") -> None:
        """Vouch that `path`, as it is now, was made from these sources."""
        if path.is_file():
            receipt = Receipt(_content_digest(path), self._origins, note)
            write_text(_receipt_path(path), msgspec.json.encode(receipt).decode())

    def note(self, path: Path) -> str:
        """Return what was noted on writing `path`, if that was from the same input."""
        receipt = read_receipt(path)
        return receipt.note if receipt and self._same_origin(receipt) else ""

    def remove_stale(self, paths: Iterable[Path]) -> None:
        """Remove an earlier run's results that this one did not renew, unless they are users'."""
        for path in paths:
            if not is_unchanged(path) or _is_read_only(path) or path.is_symlink():
                log.warning("%s is not from this run; it was kept, since it may be yours", path)
            elif not self.force and self._reason_to_keep(path):
                log.warning("%s is not from this run; it was made from other input", path)
            else:
                _receipt_path(path).unlink()
                path.unlink()

    def _reason_to_keep(self, path: Path) -> str | None:
        if not path.exists():
            return None
        if _is_read_only(path):
            return "is read-only"
        if not path.stat().st_size:
            return None
        if (receipt := read_receipt(path)) is None:
            return "exists, and agent-nod has no record of writing it"
        if receipt.digest != _content_digest(path):
            return "was changed after agent-nod wrote it"
        return None if self._same_origin(receipt) else "was made from other input"

    def _same_origin(self, receipt: Receipt) -> bool:
        return not set(receipt.origins).isdisjoint(self._origins)


def read_receipt(path: Path) -> Receipt | None:
    try:
        receipt = msgspec.json.decode(_receipt_path(path).read_bytes(), type=Receipt)
    except (OSError, ValueError):
        return None
    return receipt if path.is_file() else None


def is_unchanged(path: Path) -> bool:
    """Whether we wrote this file, and it is still as we wrote it."""
    receipt = read_receipt(path)
    return receipt is not None and receipt.digest == _content_digest(path)


def _receipt_path(path: Path) -> Path:
    return _real(path).parent / RECEIPTS / f"{_digest(_real(path).name)}.json"


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _inode(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _is_read_only(path: Path) -> bool:
    return not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))  # root passes `access`


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:32]


def _content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _fingerprint(path: Path) -> str:
    """Tell an input by its content, wherever it was moved, without reading hours of video."""
    size, digest = path.stat().st_size, hashlib.sha256()
    with path.open("rb") as file:
        for start in sorted({0, max(0, size - SAMPLE) // 2, max(0, size - SAMPLE)}):
            file.seek(start)
            digest.update(file.read(SAMPLE))
    return f"{size} {digest.hexdigest()}"
