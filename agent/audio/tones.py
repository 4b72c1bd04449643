"""The short sounds that mark a change of state."""

from functools import cache

import numpy as np

from agent.audio import OUTPUT_RATE, Samples
from agent.audio.files import to_samples

# Notes as (hertz, seconds). They are pure and high, so that nothing takes them for a voice.
_TUNES = {
    "listening": [(1175, 0.04), (1568, 0.06)],
    "thinking": [(1319, 0.05)],
    "idle": [(1568, 0.04), (1175, 0.06)],
    "muted": [(1175, 0.07), (880, 0.07), (587, 0.12)],
    "unmuted": [(587, 0.07), (880, 0.07), (1175, 0.12)],
    "ready": [(784, 0.1), (988, 0.1), (1175, 0.1), (1568, 0.25)],
    "news": [(988, 0.08), (1319, 0.14), (0, 0.1)],
    "error": [(440, 0.15), (0, 0.05), (330, 0.3)],
    "alarm": ([(1760, 0.12), (0, 0.06)] * 4 + [(0, 0.3)]) * 3,
}


@cache
def tone(name: str) -> Samples:
    loudness = 0.7 if name == "alarm" else 0.25
    notes = []
    for hertz, seconds in _TUNES[name]:
        time = np.arange(round(seconds * OUTPUT_RATE)) / OUTPUT_RATE
        envelope = np.minimum(np.minimum(time, seconds - time) / 0.012, 1)  # against clicks
        notes.append(loudness * envelope * np.sin(2 * np.pi * hertz * time))
    return to_samples(np.concatenate(notes))
