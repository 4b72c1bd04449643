"""What the speaker plays, handed out in step with the microphone's frames."""

import threading
from collections.abc import Callable

import numpy as np
import soxr

from agent.audio import FRAME, OUTPUT_RATE, RATE, Samples
from agent.audio.files import to_samples

# The speaker takes sound a little before it plays it. More than this piles up only while the
# microphone is off, or if the two run by different crystals; the echo would then come first.
_USUAL, _MOST = RATE // 16, RATE // 4
_PATIENCE = 30  # frames, since a microphone may also deliver them in bursts
_STALE = 0.5  # seconds


class Reference:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now, self._added = now, 0.0
        # The quickest resampler is also the only one that holds no sound back.
        # It works in floats, as in integers it would dither silence into sound.
        self._resampler = soxr.ResampleStream(OUTPUT_RATE, RATE, 1, quality="QQ")
        self._samples = np.zeros(0, np.int16)
        self._overfull = 0
        self._lock = threading.Lock()

    def add(self, sound: Samples) -> None:
        if len(sound):
            with self._lock:
                resampled = to_samples(self._resampler.resample_chunk(sound / np.float32(32768)))
                resampled *= sound.any()  # or a tone would begin with the end of the last reply
                self._samples = np.concatenate([self._samples[-RATE:], resampled])
                self._added = self._now()

    def next_frame(self) -> "Samples | None":
        """None for silence."""
        if not len(self._samples):
            return None
        with self._lock:
            self._overfull = self._overfull + 1 if len(self._samples) > _MOST else 0
            start = len(self._samples) - _USUAL if self._overfull > _PATIENCE else 0
            if self._now() - self._added > _STALE:
                start = len(self._samples)
            frame, self._samples = np.split(self._samples[start:], [FRAME])
        return np.pad(frame, (0, FRAME - len(frame))) if frame.any() else None
