"""Turns text into queued sound, one clause at a time."""

from collections.abc import Callable
from functools import partial

from agent.audio import Samples
from agent.audio.playback import Playback
from agent.audio.tones import tone
from agent.engines import Voice
from agent.language.clauses import ClauseCutter
from agent.runtime import actions as do
from agent.runtime import events as on


class Mouth:
    def __init__(self, voice: Callable[[], Voice], playback: Playback, *, tones: bool) -> None:
        self._voice = voice
        self._playback = playback
        self._tones = tones

    def speak(
        self, speak: do.Speak, wanted: Callable[[], bool], post: Callable[[on.Event, float], None]
    ) -> None:
        """A reply is one `say`, but sounds as soon as its first piece is ready."""
        cutter, begun = ClauseCutter(), speak.filler
        for clause in cutter.add(speak.text) + cutter.finish():
            speech = self._voice().synthesize(clause)
            started = partial(post, on.Sounded(speak.turn, speak.text, speech.seconds))
            for piece in speech.pieces:
                with self._playback.changed:  # a hush falls before the check or after the play
                    if not wanted():
                        return
                    self._playback.play(piece, None if begun else started, alarm=speak.alarm)
                begun = True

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
