"""Whisper's log-mel spectrogram."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from agent.audio import RATE, Samples

HOP = 160
_WINDOW = 400
_BANDS = 80


def log_mel(audio: Samples, padding: int) -> NDArray[np.float32]:
    """(band, time), followed by `padding` columns of silence. The level is made the same."""
    wave = audio.astype(np.float32)
    wave *= 0.5 / max(np.abs(wave).max(initial=0), 1)
    frames = sliding_window_view(np.pad(wave, _WINDOW // 2), _WINDOW)[::HOP]
    spectrum = np.fft.rfft(frames * np.hanning(_WINDOW + 1)[:-1].astype(np.float32))
    # einsum, unlike `@`, does not wake the BLAS threads, which would then spin beside the model's.
    power = np.einsum("bf,tf->bt", _filters(), spectrum.real**2 + spectrum.imag**2)
    level = np.log10(np.pad(power, ((0, 0), (0, padding))) + np.float32(1e-10))
    scaled: NDArray[np.float32] = (np.maximum(level, level.max() - 8) + 4) / 4
    return scaled


@cache
def _filters() -> NDArray[np.float32]:
    """Triangles of equal area on Slaney's scale: linear below 1 kHz, logarithmic above."""
    step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(RATE / 2000) / step, _BANDS + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp(step * (mels - 15)))
    low, centre, high = edges[:-2, None], edges[1:-1, None], edges[2:, None]
    hertz = np.fft.rfftfreq(_WINDOW, 1 / RATE)
    triangles = np.minimum((hertz - low) / (centre - low), (high - hertz) / (high - centre))
    return np.asarray(np.maximum(triangles, 0) * 2 / (high - low), np.float32)
