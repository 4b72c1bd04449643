"""Decides when an utterance has ended, from its sound and from its words.

In a quiet room a pause ends it, and the words say how long the pause must be. Among other voices
there is no pause; it has ended when more audio brings no more words, or only faint ones.
"""

from collections.abc import Callable
from typing import NamedTuple

from rapidfuzz import fuzz

from agent.audio.utterance import Utterance
from agent.grammar import Match
from agent.language.words import spoken
from agent.orchestrator.decisions import Outlook

# All in seconds.
PATIENCE = {
    Outlook.COMPLETE: 0.28,
    Outlook.EXTENDABLE: 0.41,
    Outlook.UNKNOWN: 0.6,
    Outlook.UNFINISHED: 1.4,
}
_LOOK = 0.12  # of pause: decoding starts here, so as to be done when the patience runs out
_FAINT_LOOK = 0.35  # of faint speech before a look
_FAINT_REPEAT = 0.41  # between looks while it goes on
_FAINT_END = 1.5  # of faint speech that can no longer be the speaker's


class Guess(NamedTuple):
    """What had been said when the utterance had `frames` frames."""

    frames: int
    match: Match | None
    text: str
    outlook: Outlook

    @property
    def words(self) -> int:
        return len(spoken(self.text).split())

    @property
    def empty(self) -> bool:
        return not (self.match or self.words)

    def adds_nothing_to(self, earlier: "Guess") -> bool:
        if self.match != earlier.match or self.words > earlier.words:
            return False
        return bool(self.match) or fuzz.ratio(spoken(self.text), spoken(earlier.text)) > 80


class Endpoint:
    def __init__(self, utterance: Utterance, decode: Callable[[Utterance], Guess]) -> None:
        self.utterance = utterance
        self._decode = decode
        self._guesses: list[Guess] = []

    @property
    def latest(self) -> Guess | None:
        return self._guesses[-1] if self._guesses else None

    @property
    def wordless(self) -> bool:
        """Whether the sound so far is known to hold no request."""
        if not self._guesses:
            return not self.utterance.speech_end
        return self._guesses[-1].empty and self._guesses[-1].frames >= self.utterance.strong_end

    def guess(self) -> Guess:
        """Decodes only if there has been speech since it last did."""
        if not self._guesses or self._guesses[-1].frames < self.utterance.speech_end + 2:
            self._guesses.append(self._decode(self.utterance))
        return self._guesses[-1]

    def check(self, behind: float) -> Guess | None:
        """The request, if it has ended. `behind` is how much later audio is already waiting."""
        utterance = self.utterance
        pause = utterance.since(utterance.speech_end)
        # A machine that is behind cannot afford to decode at every breath.
        hurry = behind > PATIENCE[Outlook.COMPLETE]
        if pause >= (PATIENCE[Outlook.EXTENDABLE] if hurry else _LOOK):
            guess = self.guess()
            if not guess.empty and pause >= PATIENCE[guess.outlook]:
                return guess
        elif self._time_for_a_faint_look(patient=hurry):
            self.guess()
        return self._settled() or self._drowned()

    def _time_for_a_faint_look(self, patient: bool) -> bool:
        utterance, slowdown = self.utterance, 1 + patient
        last = self._guesses[-1].frames if self._guesses else 0
        return (
            utterance.since(utterance.strong_end) >= _FAINT_LOOK * slowdown
            and utterance.since(last) >= _FAINT_REPEAT * slowdown
        )

    def _settled(self) -> Guess | None:
        """The latest guess, if one made long enough before it already had all its words."""
        if not self._guesses or (latest := self._guesses[-1]).empty:
            return None
        for earlier in reversed(self._guesses[:-1]):
            if not latest.adds_nothing_to(earlier):
                break
            apart = self.utterance.since(earlier.frames) - self.utterance.since(latest.frames)
            if apart >= PATIENCE[latest.outlook]:
                return latest
        return None

    def _drowned(self) -> Guess | None:
        """The guess from when the speaker stopped, if a fainter voice has gone on ever since."""
        utterance = self.utterance
        if (
            utterance.since(utterance.strong_end) - utterance.since(utterance.speech_end)
        ) < _FAINT_END:
            return None
        since = [g for g in self._guesses if g.frames >= utterance.strong_end and not g.empty]
        commands = [
            g for g in since if g.match or g.outlook in (Outlook.COMPLETE, Outlook.EXTENDABLE)
        ]
        chosen = commands[-1:] or [g for g in since if g.outlook is Outlook.UNKNOWN][:1]
        return chosen[0] if chosen else None
