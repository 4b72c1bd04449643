"""Takes every frame: watches for the wake phrase, and hears out a turn's utterance."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from agent.audio import FRAME_SECONDS, Samples
from agent.audio.echo import EchoFilter
from agent.audio.utterance import PRE_ROLL, Utterance
from agent.audio.vad import SpeechDetector
from agent.engines import Ears
from agent.grammar import Match
from agent.orchestrator.decisions import Outlook
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.endpoint import Endpoint, Guess
from agent.runtime.talk import TalkTracker

# In seconds.
NO_SPEECH = 7.0  # to wait for the first word
MAX_UTTERANCE = 20.0
_FORGET = 1.0  # of quiet, after which a sound with no request in it is dropped
_RELEASE_TAIL = 0.15  # people let go of the button a moment early

_RECENT_FRAMES = 500  # the wake phrase, and all that can be queued before its turn opens


@dataclass
class _Session:
    turn: int
    endpoint: Endpoint
    addressed: bool
    elapsed: float = 0.0
    held: bool = False
    released: float = math.inf


class Listener:
    def __init__(
        self,
        ears: Ears,
        detector: SpeechDetector,
        judge: Callable[[Match | None, str], tuple[Match | None, Outlook]],
    ) -> None:
        self.talk = TalkTracker()
        self._ears = ears
        self._detector = detector
        self._judge = judge
        self._echo = EchoFilter()
        self._recent: deque[tuple[Samples, bool]] = deque(maxlen=_RECENT_FRAMES)
        self._count = 0
        self._session: _Session | None = None
        detector.reset()
        ears.wake.reset()

    @property
    def turn(self) -> int | None:
        return self._session.turn if self._session else None

    def open(self, listen: do.Listen) -> None:
        utterance, count = Utterance(), 0
        if woke := listen.woke:
            utterance = Utterance(woke.wake.lead, woke.wake.lead_frames)
            count = woke.wake.lookback + self._count - woke.frame
        elif not listen.addressed:
            count = self.talk.frames + PRE_ROLL // 2
        for frame, speech in list(self._recent)[max(len(self._recent) - count, 0) :]:
            utterance.add(frame, speech)
        self._session = _Session(listen.turn, Endpoint(utterance, self._decode), listen.addressed)

    def hold(self, hold: do.Hold) -> None:
        if (session := self._session) and session.turn == hold.turn:
            session.held = hold.grip == "held"
            session.released = session.elapsed if hold.grip == "released" else math.inf

    def close(self) -> None:
        session, self._session = self._session, None
        if session is None or session.addressed:
            self._ears.wake.reset()

    def process(self, frame: Samples, played: "Samples | None", behind: float) -> list[on.Event]:
        """`played` is the speaker's sound. `behind` is how many seconds of audio are waiting."""
        frame, echo = self._echo.process(frame, played)
        voiced = self._detector.is_speech(frame)
        speech = voiced and not echo
        self._recent.append((frame, speech))
        self._count += 1
        events = self.talk.add(frame, speech, playing=played is not None)
        if not (self._session and self._session.addressed):
            # Even what may be echo is scanned, so that the wake phrase works in any room.
            wake = self._ears.wake.process(frame, voiced, hurry=behind > 0.5)
            if wake is not None:
                return [*events, on.Woke(wake, self._count)]
        if self._session and (news := self._hear_out(self._session, frame, speech, behind)):
            events.append(news)
        return events

    def _hear_out(
        self, session: _Session, frame: Samples, speech: bool, behind: float
    ) -> on.Event | None:
        utterance = session.endpoint.utterance
        utterance.add(frame, speech)
        session.elapsed += FRAME_SECONDS
        if (ending := self._ending(session, behind)) is None:
            return self._hint(session)
        if session.addressed and isinstance(ending, on.Heard):
            self.talk.note_owner(utterance.peak, len(utterance.frames))
        self.close()
        return ending

    def _hint(self, session: _Session) -> on.Paused | None:
        guess, utterance = session.endpoint.latest, session.endpoint.utterance
        fresh = guess and guess.frames == len(utterance.frames) > utterance.speech_end
        if guess and fresh and guess.outlook is Outlook.UNKNOWN:
            return on.Paused(session.turn, guess.text)
        return None

    def _ending(self, session: _Session, behind: float) -> on.Event | None:
        endpoint, utterance = session.endpoint, session.endpoint.utterance
        let_go = session.elapsed > session.released + _RELEASE_TAIL
        guess = None
        if utterance.speech_end:
            self._ears.intent.follow(utterance)
            self._ears.transcriber.follow(utterance)
            if not session.held:
                guess = endpoint.guess() if let_go else endpoint.check(behind)
        if guess and not guess.empty:
            return on.Heard(session.turn, guess.match, guess.text)
        if utterance.seconds > MAX_UTTERANCE:
            return on.HeardNothing(session.turn, "too_long")
        if let_go or endpoint.wordless:  # as after the wake phrase alone, a tone or a cough
            if let_go or session.elapsed > (MAX_UTTERANCE if session.held else NO_SPEECH):
                return on.HeardNothing(session.turn, "silence")
            if utterance.speech_end and utterance.since(utterance.speech_end) > _FORGET:
                session.endpoint = Endpoint(utterance.after_speech(), self._decode)
        return None

    def _decode(self, utterance: Utterance) -> Guess:
        match = self._ears.intent.recognize(utterance)
        text = self._ears.transcriber.transcribe(utterance)
        match, outlook = self._judge(match, text)
        return Guess(len(utterance.frames), match, text, outlook)
