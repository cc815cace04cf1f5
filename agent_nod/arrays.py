"""Array types, runs in a mask, and the files that models are stored in."""

import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from agent_nod.files import replacing
from agent_nod_bridge import InputError

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Image = NDArray[np.uint8]  # (height, width) grey levels

T = TypeVar("T")


def runs(mask: BoolArray) -> list[slice]:
    """Return each unbroken stretch of True, in order."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return [slice(start, stop) for start, stop in zip(edges[::2], edges[1::2], strict=True)]


def save_arrays(path: Path, **arrays: Any) -> None:
    with replacing(path) as scratch:
        np.savez_compressed(scratch, **arrays)


def load_arrays(path: Path, build: Callable[..., T]) -> T:
    """Call `build` with a file's arrays by name; it raises ValueError if they make no sense."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
            arrays = dict(stored)
        if not all(np.isfinite(a).all() for a in arrays.values() if a.dtype.kind == "f"):
            raise ValueError("it holds a number that is not finite")
        return build(**arrays)
    except (OSError, EOFError, ValueError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        reason = str(error).partition(". ")[0]
        raise InputError(f"the model file {path} is missing or damaged: {reason}") from None


def packed(features: list[str], embedding: FloatArray) -> dict[str, Any]:
    """Named vectors, to save. As bytes, they take a quarter of the room."""
    step = np.abs(embedding).max() / 127
    return {
        "features": np.frombuffer("\n".join(features).encode(), np.uint8),
        "embedding": np.round(embedding / step).astype(np.int8),
        "step": np.float32(step),
    }


def unpacked(
    features: IntArray, embedding: IntArray, step: FloatArray, **rest: Any
) -> tuple[list[str], FloatArray, dict[str, Any]]:
    """Undo `packed`, and return a file's other arrays too."""
    return features.tobytes().decode().split("\n"), embedding * step, rest
