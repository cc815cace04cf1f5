"""A style's kinemes to the few slow waves that keep the head alive between gestures."""

import numpy as np

from agent_nod.arrays import FloatArray
from agent_nod.planning.style import Filter, Style

WAVES = 5  # per axis
BAND = np.linspace(0.12, 0.9, 160)  # hertz; quicker motion would read as nods
SHARE = 0.3  # kinemes describe a head in motion, and between gestures it only drifts
LARGEST_RMS = 1.0  # degrees

Waves = tuple[tuple[float, float], ...]


def sway_waves(style: Style) -> tuple[Waves, Waves]:
    """Return the (hertz, degrees) of the pitch waves and of the yaw waves."""
    pitch = [(kineme.weight, kineme.pitch) for kineme in style.kinemes]
    yaw = [(kineme.weight, kineme.yaw) for kineme in style.kinemes]
    return _waves(pitch, style.kineme_fps), _waves(yaw, style.kineme_fps)


def _waves(filters: list[tuple[float, Filter]], fps: float) -> Waves:
    """Split the filters' spectrum into bands of equal velocity power, and give each one wave."""
    total = sum(weight for weight, _ in filters)
    power = np.zeros(len(BAND))
    for weight, motion in filters:
        everywhere = _response(motion, np.linspace(0, 0.5, 2048)).mean() * fps / 2
        power += weight / total * motion.gain**2 * _response(motion, BAND / fps) / everywhere
    power *= BAND[1] - BAND[0]
    if not power.sum():
        return ()
    hertz = np.interp((np.arange(WAVES) + 0.5) / WAVES, power.cumsum() / power.sum(), BAND)
    degrees = SHARE * np.sqrt(2 * power.sum() / WAVES) / (2 * np.pi * hertz)
    rms = np.sqrt((degrees**2).sum() / 2)
    degrees *= LARGEST_RMS * np.tanh(rms / LARGEST_RMS) / rms
    return tuple(zip(hertz.round(3).tolist(), degrees.round(3).tolist(), strict=True))


def _response(motion: Filter, cycles_per_frame: FloatArray) -> FloatArray:
    delay = np.exp(-2j * np.pi * cycles_per_frame)
    denominator = np.polynomial.polynomial.polyval(delay, (1, *motion.coefficients))
    power: FloatArray = 1 / (np.abs(denominator) ** 2 + 1e-9)
    return power
