"""The audio of one turn, and where the speaker's voice is in it."""

import heapq

import numpy as np

from agent.audio import FRAME_SECONDS, Samples
from agent.audio.level import decibels

PRE_ROLL = 20  # frames kept before the voice, whose start is detected late
# The speaker is whoever is loudest. Their level is that of their few loudest frames, so that
# one clatter does not set it, and every phrase of theirs has a syllable within some decibels.
_PEAK_FRAMES = 4
_STRONG_DB = 9
_LEADING_DB = 12


class Utterance:
    def __init__(self, lead: str = "", lead_frames: int = 0) -> None:
        self.lead = lead  # words at the start that are not part of the request
        self.lead_frames = lead_frames  # how many frames they fill, at least
        self.frames: list[Samples] = []
        self.speech_end = 0  # the number of frames up to the last with anyone's speech
        self.strong_end = 0  # and up to the last that is surely the speaker's
        self._levels: list[float] = []  # in decibels; 0 where there is no speech
        self.peak = 0.0  # the speaker's

    def add(self, frame: Samples, speech: bool) -> None:
        self.frames.append(frame)
        self._levels.append(float(decibels(frame)) if speech else 0)
        if speech:
            self.speech_end = len(self.frames)
            self.peak = min(filter(None, heapq.nlargest(_PEAK_FRAMES, self._levels)))
            if self._levels[-1] > self.peak - _STRONG_DB:
                self.strong_end = len(self.frames)
        elif not self.speech_end and not self.lead:
            del self.frames[:-PRE_ROLL], self._levels[:-PRE_ROLL]

    @property
    def seconds(self) -> float:
        return self.since(0)

    def since(self, frames: int) -> float:
        """Seconds that have passed since the utterance had that many frames."""
        return (len(self.frames) - frames) * FRAME_SECONDS

    def audio(self) -> Samples:
        """Without any fainter talk that came well before the speaker began."""
        first = int(np.argmax(np.array(self._levels) > self.peak - _LEADING_DB))
        return np.concatenate(self.frames[0 if self.lead else max(first - PRE_ROLL, 0) :])

    def after_speech(self) -> "Utterance":
        """A fresh start, which keeps only the pause."""
        fresh = Utterance()
        for frame in self.frames[self.speech_end :]:
            fresh.add(frame, speech=False)
        return fresh
