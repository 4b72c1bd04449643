"""Decides whose turn it is. Pure: events in, actions out, and time is an input."""

import math
from collections import deque
from collections.abc import Iterator

from agent.language.courtesy import is_stop
from agent.language.words import letters
from agent.orchestrator.decisions import Confirm, Fill, Question, Ringing, Voice
from agent.orchestrator.handler import Effect
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.announcements import RING_LIMIT, Announcements, Notice
from agent.runtime.button import Button
from agent.runtime.task import Task
from agent.runtime.turn import Actions, Decide, Origin, Turn

# In seconds.
ALARM_WAIT = 4.5  # the longest that a turn may hold an alarm back
STALL = 90.0  # a turn with no news for this long is given up
DISTRUST = 1800.0  # of interruptions by speech, once one has proved to be the device's own
_QUOTE_LINGERS = 1.2  # for the echo of a wake phrase in a reply to come back and be recognised
_AFTERTHOUGHT = 1.0

_OWNED_UP = object()  # the key of notices about what an interrupted turn had already done


class Machine:
    def __init__(
        self, decide: Decide, room: Origin, wake_phrase: str, numbers: Iterator[int]
    ) -> None:
        self.turn: Turn | None = None
        self.muted = False
        self._decide = decide
        self._room = room
        self._wake_phrase = letters(wake_phrase)
        self._numbers = numbers
        self._now = self._last_news = room.start
        self._button = Button()
        self._announcements = Announcements()
        self._typed: deque[tuple[on.Typed, float]] = deque()
        self._aside: dict[int, Turn] = {}  # typed answers that go on while an alarm rings
        self._quoting = False  # the turn's reply has the wake phrase in it
        self._quoted_until = self._distrust_until = -math.inf
        self._heeded = False  # mere speech has had a hearing since the owner last spoke up

    @property
    def state(self) -> str:
        return (self.turn and self.turn.stage) or self._resting

    @property
    def wanted(self) -> frozenset[int]:
        """The turns whose work should go on."""
        return frozenset([*self._aside, *([self.turn.number] if self.turn else [])])

    @property
    def ringing(self) -> bool:
        return self._announcements.ringing

    @property
    def heeds_speech(self) -> bool:
        return self._now >= self._distrust_until

    @property
    def deadline(self) -> float | None:
        """When to send a Tick."""
        if self.turn:
            deadline = min(self._last_news + STALL, self._alarm_deadline, self.turn.filler_at)
        else:
            deadline = min(self._announcements.next_ring, self._announcements.next_news)
        return deadline if deadline < math.inf else None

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
        if self.turn is None or self.turn.alarm:
            return math.inf
        ring = self._announcements.next_ring
        unopposed = self._between_rings and not self._announcements.talking
        # An answer gives way at once, unless the alarm has already waited for its question.
        gives_way = self.turn.answering_since <= ring or self.turn.can_stand_aside
        return ring + (0 if unopposed or gives_way else ALARM_WAIT)

    @property
    def _between_rings(self) -> bool:
        return self._overhearing and self._awaited == Ringing()

    @property
    def _awaited(self) -> Question | None:
        return self.turn.pending if self.turn and self.turn.task is Task.LISTENING else None

    @property
    def _overhearing(self) -> bool:
        """Listening, though nobody has said the wake phrase or pressed the button."""
        turn = self.turn
        return turn is not None and turn.task is Task.LISTENING and turn.voice is not Voice.OWNER

    def _react(self, event: on.Event) -> Actions:
        match event:
            case on.Button(down):
                yield from self._press() if down else self._grip(self._button.release(self._now))
            case on.Woke():
                yield from self._wake(event)
            case on.Interjected():
                yield from self._yield_to_speech()
            case on.Talk(going_on):
                self._announcements.talking = going_on
            case on.Typed():
                self._typed.append((event, self._now))
                if self._is_for_the_ring(event):
                    yield from self._interrupt()
            case on.Withdraw() if self.turn and self.turn.audible:
                if any(isinstance(q, Confirm) for q in (self.turn.question, self._awaited)):
                    yield from self._interrupt()
            case on.Due(notice):
                self._announcements.add(notice, self._now)
            case on.Mute(muted):
                yield from self._mute(muted)
            case on.Tick():
                yield from self._tick()
            case on.News(number) if aside := self._aside.get(number):
                aside.now = self._now
                yield from aside.handle(event)
                if aside.task is Task.OVER:
                    yield from self._aside.pop(number).close(self.state)
            case on.News(number):
                turn = self.turn if self.turn and self.turn.number == number else None
                if turn:
                    self._last_news = math.inf if isinstance(event, on.Loading) else self._now
                    yield from turn.handle(event)
                if isinstance(event, on.Ran) and event.ok:
                    yield from self._take_effect(event, late=turn is None)

    def _is_for_the_ring(self, typed: on.Typed) -> bool:
        """Then it need not wait for the ring to end."""
        ringing = self._between_rings or (self.turn is not None and self.turn.alarm)
        text = typed.text if isinstance(typed.text, str) and not typed.conversation.dry_run else ""
        return ringing and (is_stop(text) or letters(text).startswith("snooze"))

    def _wake(self, woke: on.Woke) -> Actions:
        quoted = self._quoting or self._now < self._quoted_until
        if self.muted or quoted or (self.state == "listening" and not self._overhearing):
            return
        if not self._overhearing:  # or else the same turn goes on, and may answer its question
            yield from self._interrupt()
        turn = self.turn or self._open(self._room)
        yield from self._summon(turn, "word", woke)

    def _press(self) -> Actions:
        if self._button.press(self._now):
            only_stops = self.ringing or (self.state == "listening" and not self._overhearing)
            if self.muted or only_stops or not self._overhearing:
                yield from self._interrupt()
            if self.muted or only_stops:
                yield from self._dismiss()
                yield do.Tone(self._resting)
                return
            turn = self.turn or self._open(self._room)
            self._button.turn = turn.number
            yield from self._summon(turn, "button", None)
        yield from self._grip("held")

    def _grip(self, grip: do.Grip) -> Actions:
        if self.turn and self.turn.number == self._button.turn and self.state == "listening":
            yield do.Hold(self.turn.number, grip)

    def _summon(self, turn: Turn, by: str, woke: on.Woke | None) -> Actions:
        yield from self._dismiss()
        self._heeded = False
        self._announcements.release_kept(self._now)
        yield turn.report("wake", by=by)
        yield from turn.listen(Voice.OWNER, woke)

    def _yield_to_speech(self) -> Actions:
        """Any voice may stop a reply. It gets one hearing, or a radio would chat all day."""
        cut = self.turn
        if not (cut and cut.audible and self.heeds_speech) or self.state == "listening":
            return
        if self.muted or (cut.alarm and self._heeded):
            return
        afterthought = self._now - cut.requested < _AFTERTHOUGHT
        question = cut.question if isinstance(cut.question, Fill | Ringing) else None
        yield from self._interrupt()
        self._quoted_until = -math.inf  # this voice is not ours, so its wake phrase counts
        if question or not self._heeded:
            turn = self._open(self._room)
            turn.pending, turn.interrupted, self._heeded = question, cut.script, True
            yield turn.report("barge_in")
            yield from turn.listen(Voice.AFTERTHOUGHT if afterthought else Voice.ANYONE)

    def _take_effect(self, ran: on.Ran, late: bool) -> Actions:
        if ran.done.quiets:
            yield from self._dismiss()
        if ran.call.handler.retracts or ran.done.erased:
            self._announcements.withdraw(_OWNED_UP)
        if ran.done.erased:
            self._room.conversation.forget()
            if self.turn:
                self.turn.conversation.forget()
        if late and ran.call.effect is not Effect.READ:
            self._own_up(ran.done.text)

    def _own_up(self, text: str) -> None:
        if text:
            notice = Notice(f"This was already done: {text}", key=_OWNED_UP)
            self._announcements.add(notice, self._now)

    def _dismiss(self) -> Actions:
        if dismissed := self._announcements.end_rings(math.inf):
            self._heeded = False
            yield do.Settle(dismissed, heard=True)

    def _mute(self, muted: bool) -> Actions:
        changed, self.muted = muted != self.muted, muted
        self._announcements.talking &= not muted
        yield do.Capture(not muted)
        if not changed:
            return
        if self.state == "listening":
            yield from self._interrupt()
        elif self.turn is None:
            yield self._room.report("state", 0, self._now, state=self.state)
        yield do.Tone("muted" if muted else "unmuted")

    def _tick(self) -> Actions:
        if self.turn is None:
            return
        if self._now >= self._alarm_deadline:
            if self._between_rings:
                yield from self.turn.handle(on.HeardNothing(self.turn.number, "silence"))
            elif self.turn.can_stand_aside:
                self._aside[self.turn.number], self.turn = self.turn, None
            else:
                yield from self._interrupt()
        elif self._now >= self._last_news + STALL:
            yield self.turn.report("error", message=f"gave up after {STALL:.0f} s of {self.state}")
            yield from self._interrupt()
            yield do.Tone("error")
        elif self._now >= self.turn.filler_at:
            yield from self.turn.fill_silence()

    def _interrupt(self) -> Actions:
        if self.turn:
            yield do.Hush()
            yield from self._close(self.turn)

    def _move_on(self) -> Actions:
        """Ends a turn that is over, and starts whichever has the best claim to be next."""
        while self.turn is None or self.turn.task is Task.OVER:
            ended, queue = self.turn, self._announcements
            if ended:
                yield from self._close(ended)
            if missed := queue.end_rings(self._now - RING_LIMIT):
                yield do.Settle(missed, heard=False)
            asked = ended and ended.question and not ended.conversation.typed and not self.muted
            if asked and ended and (self.ringing or not ended.alarm):
                yield from self._open(self._room).listen(Voice.ANYONE)
                continue
            self._room.conversation.resume(self._now)  # an answer not listened for at once is none
            if queue.first_ring < math.inf:
                self._heeded = False
                yield from self._open(self._room).announce(queue.ring(), "announced")
            elif self._typed:
                typed, arrived = self._typed.popleft()
                origin = Origin(typed.conversation, typed.source, arrived)
                yield from self._open(origin).request(typed.text)
            elif self._now >= queue.next_ring:
                yield from self._open(self._room).announce(queue.ring(), "repeated")
            elif self._now >= queue.next_news:
                yield from self._open(self._room).announce(queue.news(), "announced")
            else:
                return

    def _open(self, origin: Origin) -> Turn:
        self.turn = Turn(next(self._numbers), origin, self._decide, self._now)
        self._last_news = self._now
        return self.turn

    def _close(self, turn: Turn) -> Actions:
        if self._quoting:
            self._quoted_until = self._now + _QUOTE_LINGERS
        self.turn, self._quoting = None, False
        for text in turn.untold:
            self._own_up(text)
        if turn.outcome == "echo":
            self._distrust_until = self._now + DISTRUST
        if turn.alarm:
            self._announcements.rang(self._now)
        elif turn.notices and (turn.task is Task.OVER or turn.script.began < math.inf):
            yield do.Settle(turn.notices, heard=True)
        else:
            for notice in turn.notices:
                self._announcements.add(notice, self._now)
        yield from turn.close(self._resting)
