"""Decides whose turn it is. Pure: events in, actions out, and time is an input."""

import math
from collections import deque
from collections.abc import Iterator

from agent.language.words import letters
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.conversation import Conversation
from agent.runtime.turn import Actions, Decide, Turn

BOUNCE = 0.05  # a press this soon after a release is the same press
HOLD = 0.5  # a press this long is a hold
ALARM_WAIT = 5.0  # the longest that a turn may hold an announcement back
STALL = 90.0  # a turn with no news for this long is given up


class Machine:
    def __init__(
        self,
        decide: Decide,
        room: Conversation,
        *,
        source: str,
        origin: float,
        wake_phrase: str,
        numbers: Iterator[int],
    ) -> None:
        self.turn: Turn | None = None
        self.muted = False
        self._decide = decide
        self._room = room
        self._source = source
        self._origin = origin
        self._wake_phrase = letters(wake_phrase)
        self._numbers = numbers
        self._now = origin
        self._last_news = origin
        self._pressed = self._released = -math.inf
        self._gripped: Turn | None = None  # the turn that the button opened
        self._quoting = False  # the turn's reply has the wake phrase in it
        self._typed: deque[tuple[on.Typed, float]] = deque()
        self._due: list[tuple[str, float]] = []

    @property
    def state(self) -> str:
        return (self.turn and self.turn.stage) or self._resting

    @property
    def deadline(self) -> float | None:
        """When to send a Tick."""
        deadline = min(self._last_news + STALL, self._alarm_deadline)
        return deadline if self.turn and deadline < math.inf else None

    def handle(self, event: on.Event, now: float) -> list[do.Action]:
        self._now = now
        if self.turn:
            self.turn.now = now
        actions = [*self._react(event), *self._move_on()]
        spoken = " ".join(action.text for action in actions if isinstance(action, do.Speak))
        self._quoting |= self._wake_phrase in letters(spoken)
        return actions

    @property
    def _resting(self) -> str:
        return "muted" if self.muted else "idle"

    @property
    def _alarm_deadline(self) -> float:
        waiting = self._due and self.turn and not self.turn.alarm
        return self._due[0][1] + ALARM_WAIT if waiting else math.inf

    def _react(self, event: on.Event) -> Actions:
        match event:
            case on.Button(down):
                yield from self._press() if down else self._release()
            case on.Woke():
                if not (self.muted or self._quoting or self.state == "listening"):
                    yield from self._interrupt()
                    turn = self._open_in_room()
                    yield turn.report("wake", by="word")
                    yield from turn.listen(event)
            case on.Typed():
                self._typed.append((event, self._now))
            case on.Due(text):
                self._due.append((text, self._now))
            case on.Mute(muted):
                yield from self._mute(muted)
            case on.Tick():
                yield from self._tick()
            case on.News(number) if self.turn and self.turn.number == number:
                self._last_news = math.inf if isinstance(event, on.Loading) else self._now
                yield from self.turn.handle(event)

    def _press(self) -> Actions:
        if self._now - self._released < BOUNCE:
            yield from self._grip("held")
            return
        self._pressed, self._gripped = self._now, None
        only_stops = self.turn is not None and (self.turn.alarm or self.state == "listening")
        yield from self._interrupt()
        if self.muted or only_stops:
            yield do.Tone(self._resting)
        else:
            self._gripped = turn = self._open_in_room()
            yield turn.report("wake", by="button")
            yield from turn.listen()
            yield from self._grip("held")

    def _release(self) -> Actions:
        self._released = self._now
        yield from self._grip("released" if self._now - self._pressed >= HOLD else "tapped")

    def _grip(self, grip: do.Grip) -> Actions:
        if self.turn and self.turn is self._gripped and self.state == "listening":
            yield do.Hold(self.turn.number, grip)

    def _mute(self, muted: bool) -> Actions:
        changed, self.muted = muted != self.muted, muted
        yield do.Capture(not muted)
        if not changed:
            return
        if self.state == "listening":
            yield from self._interrupt()
        elif self.turn is None:
            t = round(self._now - self._origin, 3)
            fields = {"event": "state", "turn": 0, "source": self._source, "t": t}
            yield do.Report(self._room, fields | {"state": self.state})
        yield do.Tone("muted" if muted else "unmuted")

    def _tick(self) -> Actions:
        if self._now >= self._alarm_deadline:
            yield from self._interrupt()
        elif self.turn and self._now >= self._last_news + STALL:
            yield self.turn.report("error", message=f"gave up after {STALL:.0f} s of {self.state}")
            yield from self._interrupt()
            yield do.Tone("error")

    def _interrupt(self) -> Actions:
        if self.turn:
            yield do.Hush()
            yield from self._close(self.turn)

    def _move_on(self) -> Actions:
        """Ends a turn that is over, and starts whichever has the best claim to be next."""
        while self.turn is None or self.turn.over:
            ended = self.turn
            if ended:
                yield from self._close(ended)
            if ended and ended.question and not ended.conversation.typed and not self.muted:
                yield from self._open_in_room().listen()
                continue
            self._room.resume(self._now)  # an answer not listened for at once is none
            if self._due:
                text = " ".join(text for text, _ in self._due)
                self._due.clear()
                yield from self._open_in_room().announce(text)
            elif self._typed:
                typed, arrived = self._typed.popleft()
                yield from self._open(typed.conversation, typed.source, arrived).request(typed.text)
            else:
                return

    def _open_in_room(self) -> Turn:
        return self._open(self._room, self._source, self._origin)

    def _open(self, conversation: Conversation, source: str, origin: float) -> Turn:
        self.turn = Turn(next(self._numbers), conversation, source, origin, self._decide, self._now)
        self._last_news = self._now
        return self.turn

    def _close(self, turn: Turn) -> Actions:
        self.turn, self._quoting = None, False
        yield from turn.close(self._resting)
        if turn.alarm and not self._due:
            yield do.Announced()
