"""The audio of one turn."""

import numpy as np

from agent.audio import FRAME_SECONDS, Samples

_PRE_ROLL = 20  # frames kept before the first speech, whose start the detector hears late


class Utterance:
    def __init__(self, lead: str = "") -> None:
        self.lead = lead  # words at the start that are not part of the request
        self.frames: list[Samples] = []
        self.speech_end = 0  # the number of frames up to the last with speech

    def add(self, frame: Samples, speech: bool) -> None:
        self.frames.append(frame)
        if speech:
            self.speech_end = len(self.frames)
        elif not self.speech_end and not self.lead:
            del self.frames[:-_PRE_ROLL]

    @property
    def seconds(self) -> float:
        return len(self.frames) * FRAME_SECONDS

    @property
    def pause(self) -> float:
        """Seconds since the last speech."""
        return (len(self.frames) - self.speech_end) * FRAME_SECONDS

    def audio(self) -> Samples:
        return np.concatenate(self.frames)

    def after_speech(self) -> "Utterance":
        """A fresh start, which keeps only the pause."""
        fresh = Utterance()
        for frame in self.frames[self.speech_end :]:
            fresh.add(frame, speech=False)
        return fresh
