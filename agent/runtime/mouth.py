"""Turns text into queued sound, one clause at a time."""

from collections.abc import Callable

from agent.audio.playback import Playback
from agent.audio.tones import tone
from agent.engines import Voice
from agent.language.clauses import ClauseCutter
from agent.runtime import actions as do
from agent.runtime import events as on


class Mouth:
    def __init__(self, voice: Voice, playback: Playback, *, tones: bool) -> None:
        self._voice = voice
        self._playback = playback
        self._tones = tones

    def speak(
        self, speak: do.Speak, wanted: Callable[[], bool], post: Callable[[on.Event, float], None]
    ) -> None:
        """A reply is one `say`, but sounds as soon as its first clause is ready."""
        cutter = ClauseCutter()
        for index, clause in enumerate(cutter.add(speak.text) + cutter.finish()):
            sound = self._voice.synthesize(clause)
            with self._playback.changed:  # so that a hush falls before the check or after the play
                if not wanted():
                    return
                started = lambda ago: post(on.Sounded(speak.turn, speak.text), ago)  # noqa: E731
                self._playback.play(sound, None if index else started, alarm=speak.alarm)

    def drain(self, turn: int, post: Callable[[on.Event, float], None]) -> None:
        self._playback.mark(lambda ago: post(on.Drained(turn), ago))

    def tone(self, name: str) -> None:
        if self._tones or name == "alarm":
            self._playback.play(tone(name), alarm=name == "alarm")

    def hush(self) -> None:
        self._playback.clear()
