"""Keeps a streaming engine's place in an utterance."""

from collections.abc import Callable, Iterator

import numpy as np

from agent.audio import FRAME
from agent.audio.utterance import Utterance


class Feed:
    """Asking an engine for its result resets it. If the speaker goes on, it hears all again."""

    def __init__(self, frame_length: int, restart: Callable[[], None]) -> None:
        self._length = frame_length
        self._restart = restart
        self._utterance: Utterance | None = None
        self._fed = 0  # samples
        self._concluded_at: int | None = None

    def frames(self, utterance: Utterance, skip: int = 0, *, last: bool) -> Iterator[list[int]]:
        """What the engine has yet to hear, after the first `skip` frames, in its own frame length.

        With `last`, the remainder is filled out with silence, and the caller resets the engine.
        """
        if utterance is not self._utterance or self._concluded_at is not None:
            same = utterance is self._utterance
            if same and not last and utterance.speech_end <= (self._concluded_at or 0):
                return
            self._restart()
            self._utterance, self._fed, self._concluded_at = utterance, skip * FRAME, None
        waiting = utterance.frames[self._fed // FRAME :]
        audio = np.concatenate([np.zeros(0, np.int16), *waiting])[self._fed % FRAME :]
        if last:
            self._concluded_at = len(utterance.frames)
            audio = np.pad(audio, (0, -len(audio) % self._length))
        for start in range(0, len(audio) - self._length + 1, self._length):
            self._fed += self._length
            yield audio[start : start + self._length].tolist()
