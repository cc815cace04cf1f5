"""Finds the postures and beats with which the agent moves as much as a person does.

The agent speaks in each trial style, so this holds however the planner makes its motion.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from msgspec.structs import replace
from scipy.optimize import lsq_linear
from scipy.signal import butter, sosfiltfilt

from agent_nod.arrays import FloatArray
from agent_nod.motion.agent import spoken_angles, usual_replies
from agent_nod.planning import constants as c
from agent_nod.planning.planner import NodPlanner
from agent_nod.planning.style import DEFAULT_LISTENING, Axes, SpeakingStyle, Style
from agent_nod_bridge.animation.idle import SECONDS, IdleMotion

FPS = 25
BANDS = (0.3, 4.0), (0.1, 0.3), (0.3, 1.0), (1.0, 4.0)  # hertz: the one to match, then finer ones
WEIGHTS = np.array([3, 0.4, 1, 1])  # of each; a short clip says little of the slowest
HOLDS = (0.7, 1.2, 2.0, 3.5)
# Postures and beats on each axis.
LARGEST = np.array([[c.LARGEST_POSTURE, c.WIDEST_YAW, c.LARGEST_POSTURE], [c.LARGEST_BEAT] * 3])
LEAST_SHARE = 0.3  # of postures or beats, beside their usual proportion, so that neither is lost


def band_powers(angles: FloatArray) -> FloatArray:
    """Map (n, axes) angles at FPS to their (n, bands, axes) squares within each band."""
    filters = [butter(2, band, "bandpass", fs=FPS, output="sos") for band in BANDS]
    padding = min(3 * FPS, len(angles) - 1)
    return np.stack([sosfiltfilt(f, angles, 0, "even", padding) ** 2 for f in filters], axis=1)


class Trials:
    """Measures the agent in any style. Powers are (bands, 3) mean squares of its angles."""

    def __init__(self) -> None:
        self._planner, self._text = NodPlanner(), " ".join(usual_replies())

    def powers(self, style: Style, ambient: float = 1) -> FloatArray:
        return np.asarray(band_powers(self._angles(style, ambient)).mean(axis=0))

    def fit_speaking(self, style: Style, person: FloatArray) -> SpeakingStyle:
        """Match the person's powers, of which the style's gestures give some."""
        gestures = self._angles(style, ambient=0)
        wanted = np.maximum(person - band_powers(gestures).mean(axis=0), 0.1 * person)

        def ambient(sizes: FloatArray, hold: float) -> FloatArray:
            angles = self._angles(replace(style, speaking=_speaking(sizes, hold)))
            return np.asarray(band_powers(angles - gestures).mean(axis=0))

        usual = np.array([list(style.speaking.posture), list(style.speaking.beat)])
        fits = []
        for hold in HOLDS:
            parts = np.array([ambient(usual * only[:, None], hold) for only in np.eye(2)])
            misfit, shares = 0.0, []
            for axis in range(3):
                weights = WEIGHTS / (wanted[:, axis] + 1e-9)
                most = LARGEST[:, axis] / usual[:, axis]
                design = (parts[..., axis] * weights).T
                fit = lsq_linear(design, WEIGHTS, (0, most**2), "bvls")
                shares.append(np.sqrt(fit.x.clip(min=LEAST_SHARE**2 * abs(fit.x).max())))
                misfit += 2 * fit.cost
            fits.append((misfit + 0.05 * np.log(hold / style.speaking.hold) ** 2, hold, shares))
        _, hold, shares = min(fits, key=lambda fit: fit[0])
        sizes = usual * np.transpose(shares)
        for _ in range(3):  # where one is at its limit, the other makes up for it
            sizes = sizes * np.sqrt(wanted[0] / (ambient(sizes, hold)[0] + 1e-9))
        return _speaking(sizes, hold)

    def _angles(self, style: Style, ambient: float = 1) -> FloatArray:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "trial.json"
            path.write_text(style.to_json(), encoding="utf-8")
            planner = NodPlanner(
                self._planner.model, styles=[path], text_models=self._planner.text_models
            )
        return spoken_angles(planner, self._text, FPS, range(3), ambient=ambient)


def listening_powers() -> FloatArray:
    """Of the motion that players make while the agent listens, with no style."""
    times = np.arange(4 * SECONDS * FPS) / FPS
    return np.asarray(
        band_powers(IdleMotion(0).render("listening", (1, 1, 1), times).T).mean(axis=0)
    )


def fit_listening(person: FloatArray) -> Axes:
    factors = np.sqrt(person[0] / listening_powers()[0]).clip(max=c.LARGEST_IDLE)
    return Axes(*(factors * list(DEFAULT_LISTENING)).round(2).tolist())


def _speaking(sizes: FloatArray, hold: float) -> SpeakingStyle:
    posture, beat = sizes.clip(max=LARGEST).round(2).tolist()
    return SpeakingStyle(Axes(*posture), Axes(*beat), hold)
