"""Takes every frame: watches for the wake phrase, and decides when an utterance has ended."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from agent.audio import FRAME_SECONDS, Samples
from agent.audio.utterance import Utterance
from agent.audio.vad import SpeechDetector
from agent.engines import Ears
from agent.grammar import Match
from agent.language.words import spoken
from agent.orchestrator.decisions import Outlook
from agent.runtime import actions as do
from agent.runtime import events as on

# Seconds of pause. Decoding starts at the first, so that it is done when one of the others is up.
LOOK = 0.12
PATIENCE = {
    Outlook.COMPLETE: 0.28,
    Outlook.EXTENDABLE: 0.41,
    Outlook.UNKNOWN: 0.6,
    Outlook.UNFINISHED: 1.4,
}
NO_SPEECH = 6.0  # seconds to wait for the first word
MAX_UTTERANCE = 20.0
_RELEASE_TAIL = 0.15  # people let go of the button a moment early
_RECENT_FRAMES = 200


class _Guess(NamedTuple):
    speech_end: int
    match: Match | None
    text: str
    patience: float


@dataclass
class _Session:
    turn: int
    utterance: Utterance
    elapsed: float = 0.0
    held: bool = False
    released: float | None = None
    guess: _Guess | None = None


class Listener:
    def __init__(
        self,
        ears: Ears,
        detector: SpeechDetector,
        outlook: Callable[[Match | None, str], Outlook],
    ) -> None:
        self._ears = ears
        self._detector = detector
        self._outlook = outlook
        self._recent: deque[tuple[Samples, bool]] = deque(maxlen=_RECENT_FRAMES)
        self._count = 0
        self._session: _Session | None = None
        detector.reset()
        ears.wake.reset()

    @property
    def turn(self) -> int | None:
        return self._session.turn if self._session else None

    def open(self, listen: do.Listen) -> None:
        utterance = Utterance(listen.lead)
        if listen.since is not None and listen.since < self._count:
            for frame, speech in list(self._recent)[listen.since - self._count :]:
                utterance.add(frame, speech)
        self._session = _Session(listen.turn, utterance)

    def hold(self, hold: do.Hold) -> None:
        if (session := self._session) and session.turn == hold.turn:
            session.held = hold.grip == "held"
            session.released = session.elapsed if hold.grip == "released" else None

    def close(self) -> None:
        self._session = None
        self._ears.wake.reset()

    def process(self, frame: Samples, behind: float) -> on.Event | None:
        """`behind` is the length of the audio that is waiting after this frame, in seconds."""
        speech = self._detector.is_speech(frame)
        self._recent.append((frame, speech))
        self._count += 1
        if self._session is None:
            wake = self._ears.wake.process(frame, speech, hurry=behind > 0.5)
            return None if wake is None else on.Woke(wake, self._count)
        self._session.utterance.add(frame, speech)
        self._session.elapsed += FRAME_SECONDS
        if ending := self._ending(self._session, behind):
            self.close()
        return ending

    def _ending(self, session: _Session, behind: float) -> on.Event | None:
        utterance = session.utterance
        forced = session.released is not None and session.elapsed > session.released + _RELEASE_TAIL
        if not utterance.speech_end:
            patience = MAX_UTTERANCE if session.held else NO_SPEECH
            gave_up = forced or session.elapsed > patience
            return on.HeardNothing(session.turn, "silence") if gave_up else None
        if utterance.seconds > MAX_UTTERANCE:
            return on.HeardNothing(session.turn, "too_long")
        self._ears.intent.follow(utterance)
        self._ears.transcriber.follow(utterance)
        # A slow machine cannot afford to decode at every breath.
        look = PATIENCE[Outlook.EXTENDABLE] if behind > LOOK else LOOK
        if not forced and (session.held or utterance.pause < look):
            return None
        guess = self._guess(session)
        if not (guess.match or spoken(guess.text)):  # the wake phrase alone, a tone or a cough
            session.utterance, session.guess = utterance.after_speech(), None
        elif forced or utterance.pause >= guess.patience:
            return on.Heard(session.turn, guess.match, guess.text)
        return None

    def _guess(self, session: _Session) -> _Guess:
        utterance = session.utterance
        if session.guess is None or session.guess.speech_end != utterance.speech_end:
            match = self._ears.intent.recognize(utterance)
            text = self._ears.transcriber.transcribe(utterance)
            patience = PATIENCE[self._outlook(match, text)]
            session.guess = _Guess(utterance.speech_end, match, text, patience)
        return session.guess
