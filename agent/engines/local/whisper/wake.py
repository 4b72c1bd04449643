"""Any typed wake phrase, with no training: a small Whisper scans speech, and a larger confirms."""

from collections import deque
from typing import NamedTuple

import numpy as np

from agent.audio import Samples
from agent.engines import Wake, phrase_frames
from agent.engines.local.whisper.model import Hearing, Whisper
from agent.engines.local.whisper.search import Beam, find_phrase

# In frames.
_HOP = 8  # between scans while speech goes on
_BEFORE = 10  # of the quiet before speech that a window includes
_PAUSE = 3  # of quiet that bring a scan forward
_AFTER = 5  # heard past the phrase before confirming, to tell "Alexa" from "Alexander"
_SHORTEST = 16  # that a phrase and its pause can take
_GAP = 8  # of quiet that end a stretch of speech

# Whisper is prompted with the phrase, which makes it generous to accents and to odd names.
_SCAN_FLOOR = -4.5
# It must also hear the phrase unprompted. A rare phrase scores low there however clearly it is
# said, so that score is scaled by the phrase's log-probability when there is nothing to hear.
_UNPROMPTED_WEIGHT = 10
_WAKE_FLOOR = -7.0  # for the sum of the three


class _Candidate(NamedTuple):
    start: int
    due: int
    score: float


class WhisperWake:
    def __init__(self, phrase: str, scanner: Whisper, judge: Whisper) -> None:
        self._phrase = phrase
        self._scanner, self._judge = scanner, judge
        written = " ".join(phrase.split()).strip(".,!?")
        tokens = judge.vocabulary.spell(f" {written[0].upper()}{written[1:]}")
        self._prompt = tokens + judge.vocabulary.spell(".")
        self._rarity = -judge.imagine().likelihoods([tokens], more_may_follow=True)[0]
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
            self._scan(hurry)
        if self._candidate and self._count >= self._candidate.due:
            candidate, self._candidate = self._candidate, None
            if self._confirm(candidate):
                wake = Wake(self._count - candidate.start, self._phrase)
                self.reset()
                return wake
        return None

    def close(self) -> None:
        pass

    def _scan(self, hurry: bool) -> None:
        self._next_scan = self._count + _HOP
        first = max(self._onset - _BEFORE, self._count - min(self._window, len(self._frames)))
        # The phrase is found only at the start of a window, and windows slide only while speech
        # goes on. So at a pause, the later starts are tried too.
        later = range(max(first, self._onset) + _HOP, self._count - _SHORTEST, _HOP)
        for start in (first, *(later if self._quiet == _PAUSE and not hurry else ())):
            encoded = self._scanner.encode(self._audio_from(start))
            score = self._score(Hearing(self._scanner, encoded, self._prompt), _SCAN_FLOOR)
            if score > (self._candidate.score if self._candidate else _SCAN_FLOOR):
                self._candidate = _Candidate(start, self._count + _AFTER - self._quiet, score)

    def _confirm(self, candidate: _Candidate) -> bool:
        encoded = self._judge.encode(self._audio_from(candidate.start))
        spare = _WAKE_FLOOR - candidate.score
        spare -= self._score(Hearing(self._judge, encoded, self._prompt), spare)
        floor = spare * self._rarity / _UNPROMPTED_WEIGHT
        return floor < 0 and self._score(Hearing(self._judge, encoded), floor) > floor

    def _score(self, hearing: Hearing, floor: float) -> float:
        return find_phrase(hearing, self._phrase, Beam(4, 10, floor)).score

    def _audio_from(self, start: int) -> Samples:
        return np.concatenate(list(self._frames)[start - self._count :])
