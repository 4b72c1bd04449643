"""Measures the microphone's level, and whether it hears the speaker."""

import math
import queue
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

import numpy as np
import soxr

from agent.audio import FRAME_SECONDS, OUTPUT_RATE, RATE, Samples
from agent.audio.files import to_samples
from agent.audio.microphone import Microphone
from agent.audio.playback import Playback
from agent.audio.speaker import Speaker
from agent.audio.tones import tone
from agent.health import Health
from agent.settings.schema import Audio

_SWEEP_SECONDS = 0.4
_LONGEST_DELAY = 1.0
_MIN_CORRELATION = 0.15


class Levels(NamedTuple):
    """In decibels below full scale; None for no sound at all."""

    level: float | None
    peak: float | None


class Echo(NamedTuple):
    delay: float  # seconds
    loss: float  # decibels by which the microphone's copy is fainter


class SoundCard:
    def __init__(self, microphone: Microphone, playback: Playback) -> None:
        self.microphone = microphone
        self.playback = playback

    def levels(self, seconds: float) -> Levels:
        wave = self._record(seconds) / 32768
        if not wave.any():
            return Levels(None, None)
        return Levels(_decibels(wave.std()), _decibels(np.abs(wave).max()))

    def echo(self) -> Echo | None:
        """Plays a sweep, and looks for it in what the microphone hears."""
        moments = np.arange(round(_SWEEP_SECONDS * OUTPUT_RATE)) / OUTPUT_RATE
        phase = 2 * np.pi * (400 * moments + 1500 * moments**2 / _SWEEP_SECONDS)
        sweep = 0.4 * np.sin(phase) * np.hanning(len(moments)) ** 0.25
        started: list[float] = []
        self.playback.play(
            to_samples(sweep), lambda ago: started.append(time.monotonic() - ago), alarm=True
        )
        began = time.monotonic()
        heard = self._record(_SWEEP_SECONDS + _LONGEST_DELAY) / 32768
        played = soxr.resample(sweep, OUTPUT_RATE, RATE) * self.playback.gain(alarm=True)
        if len(heard) < len(played) or not started:
            return None
        lag = int(np.abs(np.correlate(heard, played)).argmax())
        copy = heard[lag : lag + len(played)]
        if abs(copy @ played) <= _MIN_CORRELATION * np.linalg.norm(copy) * np.linalg.norm(played):
            return None
        return Echo(max(began + lag / RATE - started[0], 0), -_decibels(copy.std() / played.std()))

    def _record(self, seconds: float) -> Samples:
        """Less than that, if the microphone stops."""
        frames: queue.SimpleQueue[Samples] = queue.SimpleQueue()
        recorded = [np.zeros(0, np.int16)]
        self.microphone.taps.append(frames.put)
        try:
            while len(recorded) * FRAME_SECONDS < seconds:
                recorded.append(frames.get(timeout=1.5))
        except queue.Empty:
            pass
        finally:
            self.microphone.taps.remove(frames.put)
        return np.concatenate(recorded)


@contextmanager
def borrow_sound_card(settings: Audio, health: Health) -> Iterator[SoundCard]:
    """For when no service is holding it."""
    playback = Playback(lambda: 0.5, time.monotonic, settings.lead_in)
    with ExitStack() as stack:
        stack.enter_context(closing(Speaker(settings.speaker, playback, health)))
        microphone = stack.enter_context(closing(Microphone(settings, health, lambda: None)))
        microphone.enable(True)
        microphone.tried.wait(5)
        yield SoundCard(microphone, playback)
        playback.finish()


def sound_failure(speaker: str) -> None:
    playback = Playback(lambda: 0.5, time.monotonic, lead_in=0.3)
    with closing(Speaker(speaker, playback, Health(quiet=True))):
        playback.play(np.tile(tone("error"), 3))
        playback.finish()


def _decibels(ratio: float) -> float:
    return round(20 * math.log10(max(ratio, 1e-6)), 1)
