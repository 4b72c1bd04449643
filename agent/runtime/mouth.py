"""Turns text into queued sound, one clause at a time."""

from collections.abc import Callable
from functools import lru_cache, partial

from agent.audio import OUTPUT_RATE, Samples
from agent.audio.playback import Playback
from agent.audio.tones import tone
from agent.engines import Voice
from agent.language.clauses import ClauseCutter
from agent.runtime import actions as do
from agent.runtime import events as on

_KEPT = 64  # clauses; most replies begin with one that has been said before
_KEPT_LENGTH = 32  # characters


class Mouth:
    def __init__(self, voice: Callable[[], Voice], playback: Playback, *, tones: bool) -> None:
        self._synthesize = lambda clause: voice().synthesize(clause)
        self._recall = lru_cache(_KEPT)(self._synthesize)
        self._playback = playback
        self._tones = tones

    def speak(
        self, speak: do.Speak, wanted: Callable[[], bool], post: Callable[[on.Event, float], None]
    ) -> None:
        """A reply is one `say`, but sounds as soon as its first clause is ready."""
        cutter = ClauseCutter()
        for index, clause in enumerate(cutter.add(speak.text) + cutter.finish()):
            sound = (self._recall if len(clause) <= _KEPT_LENGTH else self._synthesize)(clause)
            sounded = on.Sounded(speak.turn, speak.text, len(sound) / OUTPUT_RATE)
            started = None if index or speak.filler else partial(post, sounded)
            with self._playback.changed:  # so that a hush falls before the check or after the play
                if not wanted():
                    return
                self._playback.play(sound, started, alarm=speak.alarm)

    def played(self) -> "Samples | None":
        """What the speaker was given in the time of one frame, whose echo is to be cancelled."""
        return self._playback.reference.next_frame()

    def drain(self, turn: int, post: Callable[[on.Event, float], None]) -> None:
        self._playback.mark(lambda ago: post(on.Drained(turn), ago))

    def tone(self, name: str) -> None:
        if self._tones or name == "alarm":
            self._playback.play(tone(name), alarm=name == "alarm", cue=name != "alarm")

    def hush(self) -> None:
        self._playback.clear()
