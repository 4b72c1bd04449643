"""The queue of sound, and the clock that says how much of it has been heard."""

import threading
from collections import deque
from collections.abc import Callable

import numpy as np

from agent.audio import OUTPUT_RATE, Samples
from agent.audio.reference import Reference

_ALARM_GAIN = 0.25  # the least that an alarm is played at
_DOZES_AFTER = 2.0  # seconds of silence
_LEAD_IN_LEVEL = 60  # about -55 dB: enough for an amplifier to notice
_NOTHING = np.zeros(0, np.int16)

Mark = Callable[[float], None]  # told how many seconds ago the speaker reached it


class Playback:
    """Positions count samples. The speaker takes sound ahead of time, then reports it played."""

    def __init__(
        self, gain: Callable[[], float], now: Callable[[], float], lead_in: float = 0
    ) -> None:
        self._gain = gain
        self._now = now
        noise = np.random.default_rng(0).normal(0, _LEAD_IN_LEVEL, round(lead_in * OUTPUT_RATE))
        self._lead_in = noise.astype(np.int16)
        self._last_sound = -np.inf
        self.reference = Reference()
        self._sounds: deque[tuple[Samples, bool]] = deque()  # each with whether it is a cue
        self._marks: deque[tuple[int, Mark]] = deque()
        self._queued = self.taken = self.played = 0
        self.changed = threading.Condition()

    @property
    def busy(self) -> bool:
        return self.played < self._queued or bool(self._marks)

    def gain(self, *, alarm: bool) -> float:
        return max(self._gain(), _ALARM_GAIN * alarm)

    def play(
        self, sound: Samples, started: Mark | None = None, *, alarm: bool = False, cue: bool = False
    ) -> None:
        """A `cue` is a tone that the owner may talk over: cancelling it would harm their words."""
        gain = self.gain(alarm=alarm)
        with self.changed:
            if not self.busy and self._now() - self._last_sound > _DOZES_AFTER:
                self._queue(self._lead_in, cue=True)
            if started:
                self._marks.append((self._queued + 1, started))
            self._queue((sound * gain).astype(np.int16), cue)

    def mark(self, reached: Mark) -> None:
        """Calls back once all that is queued now has been heard."""
        with self.changed:
            self._marks.append((self._queued, reached))
            self.changed.notify_all()

    def finish(self) -> None:
        """Waits for what is queued, and for the sound card's own buffer after it."""
        heard = threading.Event()
        self.play(np.zeros(OUTPUT_RATE // 5, np.int16), cue=True)
        self.mark(lambda _: heard.set())
        heard.wait()

    def clear(self) -> None:
        with self.changed:
            self._sounds.clear()
            self._marks.clear()
            self._queued = self.taken

    def take(self, most: int) -> Samples:
        """The next samples for the speaker, or as many as there are."""
        parts, cancelled = [_NOTHING], [_NOTHING]
        with self.changed:
            while most > 0 and self._sounds:
                sound, cue = self._sounds.popleft()
                parts.append(sound[:most])
                cancelled.append(parts[-1] * (not cue))
                if len(sound) > most:
                    self._sounds.appendleft((sound[most:], cue))
                most -= len(parts[-1])
                self.taken += len(parts[-1])
        self.reference.add(np.concatenate(cancelled))
        return np.concatenate(parts)

    def advance(self, samples: int) -> None:
        """The speaker has run for this many more samples."""
        reached = []
        with self.changed:
            if self.played < self.taken:
                self._last_sound = self._now()
            position = self.played + samples
            self.played = min(position, self.taken)
            while self._marks and self._marks[0][0] <= self.played:
                reached.append(self._marks.popleft())
        for place, mark in reached:
            mark((position - place) / OUTPUT_RATE)

    def _queue(self, sound: Samples, cue: bool) -> None:
        self._sounds.append((sound, cue))
        self._queued += len(sound)
        self.changed.notify_all()
