"""Linear prediction and line spectral frequencies (Xiao et al., III-D), for many events at once.

A filter is (..., order + 1) coefficients `a`, with `a[0] = 1`, of
`v[t] + a[1] v[t-1] + ... + a[order] v[t-order] = noise`.
"""

import numpy as np
from scipy.signal import lfilter

from agent_nod.arrays import FloatArray


def autocorrelation(signal: FloatArray, order: int) -> FloatArray:
    """Return (channels, order + 1) mean products of (n, channels) samples, Hamming-windowed."""
    window = np.hamming(len(signal))
    padded = np.zeros((signal.shape[1], len(signal) + order))
    padded[:, : len(signal)] = signal.T * window
    lagged = [np.correlate(row, row[: len(signal)]) for row in padded]
    return np.asarray(np.array(lagged) / (window @ window))


def fit_filters(correlations: FloatArray) -> FloatArray:
    """Solve the Yule-Walker equations for (..., order + 1) autocorrelations; all are stable."""
    lags = np.arange(correlations.shape[-1] - 1)
    toeplitz = correlations[..., np.abs(lags[:, None] - lags)]
    tail = np.linalg.solve(toeplitz, -correlations[..., 1:, None])[..., 0]
    return np.insert(tail, 0, 1.0, axis=-1)


def to_lsf(filters: FloatArray) -> FloatArray:
    """Return each filter's (..., order) line spectral frequencies, rising in (0, pi)."""
    extended = np.insert(filters, filters.shape[-1], 0.0, axis=-1)
    both = np.stack([extended + extended[..., ::-1], extended - extended[..., ::-1]], axis=-2)
    degree = filters.shape[-1]
    companion = np.zeros((*both.shape[:-1], degree, degree)) + np.eye(degree, k=-1)
    companion[..., 0, :] = -both[..., 1:]
    roots = np.linalg.eigvals(companion).reshape(*filters.shape[:-1], 2 * degree)
    # Sorted, the angles are 0, then each frequency twice, then pi.
    return np.sort(np.abs(np.angle(roots)), axis=-1)[..., 1:-1:2]


def from_lsf(lsf: FloatArray) -> FloatArray:
    """Return the (order + 1,) filter that has these (order,) frequencies."""
    trivial = ([1.0], [1.0, 0.0, -1.0]) if len(lsf) % 2 else ([1.0, 1.0], [1.0, -1.0])
    total = np.zeros(len(lsf) + 2)
    for factor, angles in zip(trivial, (lsf[::2], lsf[1::2]), strict=True):
        roots = np.exp(1j * np.concatenate([angles, -angles]))
        total += np.convolve(factor, np.real(np.poly(roots)))
    return total[:-1] / 2


def impulse_response(coefficients: FloatArray, samples: int) -> FloatArray:
    return np.asarray(lfilter([1.0], coefficients, np.eye(1, samples)[0]))


def peak_frequency(coefficients: FloatArray, fps: float) -> float:
    """The frequency, in hertz, at which the filter passes most."""
    return float(np.abs(np.fft.rfft(coefficients, 1024)).argmin() * fps / 1024)
