"""A simulated room, which feeds what the speaker plays back into the microphone."""

from typing import NamedTuple

import numpy as np
import soxr

from agent.audio import FRAME, OUTPUT_RATE, RATE
from agent.audio.files import to_samples


class Acoustics(NamedTuple):
    gain: float = -10  # decibels from the speaker's samples to the microphone's
    delay: float = 0.12  # seconds
    decay: float = 0.3  # seconds in which the room's ringing falls 60 dB
    overdrive: float = 0  # how hard a small loudspeaker is pushed; 0 for a faithful one


class Room:
    """Give `speaker` and `frames` to a Replay. Delays must be of a frame or more."""

    def __init__(self, acoustics, seconds, seed=0):
        self.position = 0
        self.last_sound = 0.0  # when the speaker last made any
        self._acoustics = acoustics
        self._air = np.random.default_rng(seed).normal(0, 4e-4, round(seconds * RATE))
        self._resampler = soxr.ResampleStream(OUTPUT_RATE, RATE, 1, quality="QQ")
        self._played = 0
        time = np.arange(round(acoustics.decay * RATE)) / RATE
        tail = np.random.default_rng(seed).normal(size=len(time)) * 10 ** (
            -3 * time / acoustics.decay
        )
        self._response = np.r_[1, 0.5 * tail / np.linalg.norm(tail)] * 10 ** (acoustics.gain / 20)

    @property
    def now(self):
        return self.position / RATE

    def add(self, audio, at):
        self._add(audio / 32768, round(at * RATE))

    def speaker(self, sound):
        wave = self._resampler.resample_chunk(sound / np.float32(32768))
        if sound.any():
            self.last_sound = (self._played + len(wave)) / RATE
            if drive := self._acoustics.overdrive:
                wave = np.tanh(wave * drive * 8) / (drive * 2)
            start = self._played + round(self._acoustics.delay * RATE)
            self._add(np.convolve(wave, self._response), start)
        self._played += len(wave)

    def frames(self):
        while self.position + FRAME <= len(self._air):
            self.position += FRAME
            yield to_samples(self._air[self.position - FRAME : self.position])

    def _add(self, wave, start):
        part = self._air[start : start + len(wave)]
        part += wave[: len(part)]
