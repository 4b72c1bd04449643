"""How loud sound is."""

import numpy as np
from numpy.typing import NDArray

from agent.audio import Samples


def decibels(frames: Samples) -> NDArray[np.float32]:
    """Of one frame, or of each row of several. Silence is a few decibels, and never 0."""
    return np.asarray(10 * np.log10(frames.var(axis=-1, dtype=np.float32) + 2))
