"""Any typed wake phrase, with no training: a small Whisper scans speech, and a larger confirms."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from agent.audio import FRAME, Samples
from agent.engines import Wake, phrase_frames
from agent.engines.local.whisper.model import Whisper
from agent.engines.local.whisper.search import Beam, find_phrase

# In frames.
_HOP = 8  # between scans while speech goes on
_BEFORE = 10  # of the quiet before speech that a window includes
_PAUSE = 3  # of quiet that bring a scan forward
_AFTER = 5  # heard past the phrase before confirming, to tell "Alexa" from "Alexander"
_GAP = 8  # of quiet that end a stretch of speech

# Whisper gives a rare phrase a low score however clearly it is said. So each threshold is
# a share of the phrase's log-probability when there is nothing to hear.
_SCAN_SHARE, _CONFIRM_SHARE = 0.65, 0.42


class _Candidate(NamedTuple):
    start: int
    due: int


class WhisperWake:
    def __init__(self, phrase: str, scanner: Whisper, judge: Whisper) -> None:
        self._phrase = phrase
        self._scanner, self._judge = scanner, judge
        silence = judge.listen(np.zeros(3 * FRAME, np.int16))
        prior = find_phrase(silence, phrase, Beam(12, math.inf, -math.inf)).score
        self._scan_floor, self._confirm_floor = _SCAN_SHARE * prior, _CONFIRM_SHARE * prior
        self._window = phrase_frames(phrase)
        self._frames: deque[Samples] = deque(maxlen=self._window + _AFTER)
        self._count = 0
        self.reset()

    def reset(self) -> None:
        self._frames.clear()
        self._quiet = _GAP
        self._onset = self._next_scan = 0
        self._candidate: _Candidate | None = None

    def process(self, frame: Samples, speech: bool, hurry: bool) -> Wake | None:
        self._frames.append(frame)
        self._count += 1
        if speech and self._quiet >= _GAP:
            self._onset, self._next_scan = self._count, self._count + _BEFORE
        self._quiet = 0 if speech else self._quiet + 1
        due = self._count >= self._next_scan + _HOP * hurry or self._quiet == _PAUSE
        if self._candidate is None and self._quiet < _GAP and due:
            self._scan()
        if self._candidate and self._count >= self._candidate.due:
            start, self._candidate = self._candidate.start, None
            if self._holds_phrase(self._judge, start, self._confirm_floor):
                wake = Wake(self._count - start, self._phrase)
                self.reset()
                return wake
        return None

    def close(self) -> None:
        pass

    def _scan(self) -> None:
        self._next_scan = self._count + _HOP
        start = max(self._onset - _BEFORE, self._count - min(self._window, len(self._frames)))
        if self._holds_phrase(self._scanner, start, self._scan_floor):
            self._candidate = _Candidate(start, self._count + _AFTER - self._quiet)

    def _holds_phrase(self, model: Whisper, start: int, floor: float) -> bool:
        hearing = model.listen(np.concatenate(list(self._frames)[start - self._count :]))
        return find_phrase(hearing, self._phrase, Beam(4, 8, floor)).score > floor
