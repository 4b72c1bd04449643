"""The queue of sound, and the clock that says how much of it has been heard."""

import threading
from collections import deque
from collections.abc import Callable

import numpy as np

from agent.audio import OUTPUT_RATE, Samples
from agent.audio.player import Source
from agent.audio.reference import Reference

_ALARM_GAIN = 0.25  # the least that an alarm is played at
_DOZES_AFTER = 2.0  # seconds of silence
_LEAD_IN_LEVEL = 60  # about -55 dB: enough for an amplifier to notice
_DUCKED = 0.08
_FADE = OUTPUT_RATE / 8  # samples, from silence to full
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
        self.reference = Reference(now)
        self.ducked = False  # whether the background makes way for a turn
        self._background: Source | None = None
        self._background_gain = 0.0
        self._sounds: deque[tuple[Samples, bool]] = deque()  # each with whether it is a cue
        self._marks: deque[tuple[int, Mark]] = deque()
        self._queued = self.taken = self.played = 0
        self.changed = threading.Condition()

    @property
    def busy(self) -> bool:
        return self.played < self._queued or bool(self._marks)

    @property
    def running(self) -> bool:
        return self.busy or self._background is not None

    def set_background(self, source: Source | None) -> None:
        with self.changed:
            self._background = source
            self.changed.notify_all()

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
            self._queued = max(self._queued, self.taken)  # which a background runs on by itself
            if started:
                self._marks.append((self._queued + 1, started))
            self._queue((sound * gain).astype(np.int16), cue)

    def mark(self, reached: Mark) -> None:
        """Calls back once all that is queued now has been heard."""
        with self.changed:
            self._marks.append((max(self._queued, self.played), reached))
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
            sound, echoing = np.concatenate(parts), np.concatenate(cancelled)
            if self._background and (wanted := len(sound) + max(most, 0)):
                under = self._take_background(self._background, wanted)
                self.taken += wanted - len(sound)
                sound, echoing = _mix(sound, under), _mix(echoing, under)
        self.reference.add(echoing)
        return sound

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

    def _take_background(self, source: Source, count: int) -> Samples:
        if (sound := source(count)) is None:
            sound, self._background = _NOTHING, None
        target = self._gain() * (_DUCKED if self.ducked or self._sounds else 1)
        step = np.clip(target - self._background_gain, -count / _FADE, count / _FADE)
        gains = np.linspace(self._background_gain, self._background_gain + step, count)
        self._background_gain += float(step)
        return np.asarray(np.pad(sound, (0, count - len(sound))) * gains, np.int16)

    def _queue(self, sound: Samples, cue: bool) -> None:
        self._sounds.append((sound, cue))
        self._queued += len(sound)
        self.changed.notify_all()


def _mix(sound: Samples, under: Samples) -> Samples:
    total = np.pad(sound, (0, len(under) - len(sound))).astype(np.int32) + under
    return np.asarray(total.clip(-32768, 32767), np.int16)
