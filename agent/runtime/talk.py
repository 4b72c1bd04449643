"""Follows talk in the room: whether there is any, and whether it should stop a reply."""

from collections import deque

import numpy as np

from agent.audio import Samples
from agent.audio.level import decibels
from agent.runtime import events as on

# In frames.
_WINDOW, _ENOUGH = 7, 5  # of speech within the window, for someone to be talking
_LOUD_ENOUGH = 2
_PAUSE = 25  # that ends talk
_MEMORY = 400
# A voice interrupts if it comes near the owner's level, and nearer still over a television.
_NEAR_DB, _NEAREST_DB = 15, 6
# While the device speaks, others seldom do without stopping it. If they seem to, it is echo.
_DOUBTED, _JUDGED_OVER = 0.25, 300


class TalkTracker:
    def __init__(self) -> None:
        self.frames = 0  # since the present talk began; 0 if there is none
        self._levels: deque[float] = deque(
            maxlen=_MEMORY
        )  # in decibels; 0 where there is no speech
        self._window: deque[float] = deque(maxlen=_WINDOW)
        self._over_playback: deque[bool] = deque(maxlen=_JUDGED_OVER)
        self._quiet = _PAUSE
        self._loud = 0.0
        self._talking = self._interjecting = False

    @property
    def poor_echo(self) -> bool:
        return sum(self._over_playback) > _DOUBTED * _JUDGED_OVER

    def add(self, frame: Samples, speech: bool, *, playing: bool) -> list[on.Event]:
        level = float(decibels(frame)) if speech else 0.0
        self._levels.append(level)
        self._window.append(level)
        if playing:
            self._over_playback.append(speech)
        self._quiet = 0 if speech else self._quiet + 1
        self.frames = self.frames + 1 if self._quiet < _PAUSE else 0
        if not (self.frames or self._talking):
            return []
        enough = sum(map(bool, self._window)) >= _ENOUGH
        events: list[on.Event] = []
        if (talking := enough or (self._talking and bool(self.frames))) != self._talking:
            self._talking = talking
            events.append(on.Talk(talking))
        loud = sum(each > self._loud for each in self._window) >= _LOUD_ENOUGH
        interjecting = enough and loud and not (playing and self.poor_echo)
        if interjecting and not self._interjecting:
            events.append(on.Interjected())
        self._interjecting = interjecting
        return events

    def note_owner(self, peak: float, frames: int) -> None:
        """The last so many frames were a request, whose voice rose to `peak`."""
        before = [level for level in list(self._levels)[:-frames] if level]
        others = float(np.percentile(before, 95)) if len(before) > _PAUSE else 0
        self._loud = min(max(peak - _NEAR_DB, others + _NEAREST_DB), peak - _NEAREST_DB)
        self._window.clear()
        self.frames, self._quiet = 0, _PAUSE
