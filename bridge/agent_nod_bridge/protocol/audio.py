"""Audio as callers hold it, to the 16-bit little-endian mono PCM that messages carry."""

from typing import Any

from agent_nod_bridge.protocol.errors import InputError

LOWEST_RATE, HIGHEST_RATE = 8_000, 48_000
LOUDEST_FLOAT = 16.0  # times full scale; beyond it, floats are on some other scale


def with_pcm(fields: dict[str, Any]) -> dict[str, Any]:
    audio = fields.get("audio")
    return fields if audio is None or type(audio) is bytes else fields | {"audio": to_pcm(audio)}


def to_pcm(audio: Any) -> bytes:
    """Take such bytes, or a mono or stereo array of integers or of floats from -1 to 1."""
    import numpy as np  # text alone never needs it

    if isinstance(audio, bytes | bytearray | memoryview):
        return bytes(audio)
    try:
        samples = np.asarray(audio)
    except ValueError:
        samples = np.array(None)
    kind = samples.dtype.kind
    if kind not in "if" or not samples.ndim:
        given = samples.dtype if isinstance(audio, np.ndarray) else type(audio).__name__
        raise InputError(f"`audio` is PCM bytes, or signed integers or floats, not {given}")
    if samples.ndim == 2 and min(samples.shape) <= 2:
        samples = samples.mean(int(samples.shape[1] in (1, 2))) if samples.size else samples.ravel()
    if samples.ndim != 1:
        raise InputError(f"`audio` must be mono or stereo, not of shape {samples.shape}")
    peak = max(float(samples.max(initial=0)), -float(samples.min(initial=0)))
    if kind == "f":
        if not peak <= LOUDEST_FLOAT:
            raise InputError(f"floats in `audio` go from -1 to 1, and one is {peak:g}")
        samples = np.multiply(samples, 2**15, dtype=np.float32)
    elif peak > 2**15:
        samples = samples / 2**16  # from a 24-bit or 32-bit file
    return bytes(np.clip(np.rint(samples), -(2**15), 2**15 - 1).astype("<i2").data)
