"""Feeds events to the state machine on one thread, and hands its actions to the others."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from agent.audio import FRAME_SECONDS, Samples
from agent.clock import Cancel, Clock
from agent.engines import LanguageModel
from agent.health import describe
from agent.orchestrator.decisions import Call
from agent.orchestrator.handler import DeclinedError, UnclearError
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.agenda import Agenda, Reminder
from agent.runtime.answers import build_prompt, stream_answer
from agent.runtime.machine import Machine
from agent.runtime.workers import Crew, Worker
from agent.store import StoreError

if TYPE_CHECKING:
    from agent.runtime.listener import Listener
    from agent.runtime.mouth import Mouth

STALE = 8.0  # seconds, after which what was said is no longer acted on


@dataclass(frozen=True)
class Parts:
    """What a runtime drives. One that serves only typed text has no listener or mouth."""

    clock: Clock
    perform: Callable[[Call], str]
    language_model: Callable[[], LanguageModel]  # called when first needed
    model_loaded: Callable[[], bool]
    listener: "Listener | None" = None
    mouth: "Mouth | None" = None
    agenda: Agenda | None = None


class Runtime:
    def __init__(self, machine: Machine, parts: Parts) -> None:
        self.machine = machine
        self.watchers: list[Callable[[do.Report], None]] = []  # called on the loop's thread
        self.capture: Callable[[bool], None] = lambda _: None
        self._parts = parts
        self._clock = parts.clock
        self._crew = Crew()
        self.loop, self._ears, self._hands, self._mind, self._voice = (
            self._crew.hire(name) for name in ("loop", "listen", "handle", "answer", "speak")
        )
        self._current: int | None = None  # the one turn whose work is still wanted
        self._deadline: float | None = None
        self._cancel_tick: Cancel = lambda: None
        self._reminder = parts.agenda and Reminder(
            parts.agenda, parts.clock, self._hands, lambda text: self.post(on.Due(text))
        )

    @property
    def behind(self) -> float:
        """Seconds of audio that the listener has yet to take."""
        return self._ears.backlog * FRAME_SECONDS

    def start(self) -> None:
        """Announces what fell due while the device was off, and watches for the rest."""
        if self._reminder:
            self._reminder.check()

    def post(self, event: on.Event, ago: float = 0.0) -> None:
        """Safe on any thread."""
        when = self._clock.now() - ago
        self.loop.submit(lambda: self._handle(event, when))

    def hear(self, frame: Samples) -> None:
        """Safe on any thread, and never waits."""
        self._ears.submit(lambda: self._process(frame))

    def tap(self) -> None:
        self.post(on.Button(down=True))
        self.post(on.Button(down=False))

    def deafened(self) -> None:
        """The microphone has gone, so an utterance in progress will never end by itself."""
        if self._current is not None and self.machine.state == "listening":
            self.post(on.Failed(self._current, "the microphone stopped"))

    def ping(self, pong: Callable[[], None]) -> None:
        """Calls back only if the listener and the loop are both still alive."""
        self._ears.submit(lambda: self.loop.submit(pong))

    def settle(self) -> None:
        """Waits until everything that the events so far have set off is done."""
        self._crew.settle()

    def close(self) -> bool:
        """Whether every thread has stopped."""
        self._current = None
        stopped = self._crew.close()
        self._cancel_tick()
        if self._reminder:
            self._reminder.close()
        return stopped

    def _handle(self, event: on.Event, when: float) -> None:
        actions = self.machine.handle(event, when)
        self._current = self.machine.turn.number if self.machine.turn else None
        if self.machine.deadline != self._deadline or isinstance(event, on.Tick):
            self._cancel_tick()
            self._deadline = self.machine.deadline
            if self._deadline is not None:
                self._cancel_tick = self._clock.call_at(
                    self._deadline, lambda: self.post(on.Tick())
                )
        for action in actions:
            self._dispatch(action)

    def _dispatch(self, action: do.Action) -> None:
        listener, mouth = self._parts.listener, self._parts.mouth
        match action:
            case do.Report():
                for watcher in tuple(self.watchers):
                    watcher(action)
            case do.Capture(wanted):
                self.capture(wanted)
            case do.Listen() if listener:
                self._ears.submit(lambda: listener.open(action))
            case do.Hold() if listener:
                self._ears.submit(lambda: listener.hold(action))
            case do.Run(turn, call):
                self._assign(self._hands, turn, lambda: self._run(turn, call))
            case do.Answer(turn):
                self._assign(self._mind, turn, lambda: self._answer(action))
            case do.Prefill() if self._parts.model_loaded():
                self._mind.submit(lambda: self._prefill(action))
            case do.Speak(turn) if mouth:
                wanted_still = self._wants(turn)
                self._assign(
                    self._voice, turn, lambda: mouth.speak(action, wanted_still, self.post)
                )
            case do.Drain(turn) if mouth:
                self._assign(self._voice, turn, lambda: mouth.drain(turn, self.post))
            case do.Tone(name) if mouth:
                mouth.tone(name)
            case do.Hush() if mouth:
                mouth.hush()
            case do.Announced() if self._reminder:
                self._reminder.settle()

    def _wants(self, turn: int) -> Callable[[], bool]:
        return lambda: self._current == turn

    def _assign(self, worker: Worker, turn: int, task: Callable[[], None]) -> None:
        """Skips the task if its turn has ended by then, and fails the turn if it raises."""

        def attempt() -> None:
            try:
                if self._current == turn:
                    task()
            except Exception as error:
                self.post(on.Failed(turn, describe(error)))

        worker.submit(attempt)

    def _process(self, frame: Samples) -> None:
        if (listener := self._parts.listener) is None:
            return
        if listener.turn is not None and (
            listener.turn != self._current or self.machine.state != "listening"
        ):
            listener.close()
        turn, event = listener.turn, None
        try:
            if self.behind <= STALE:
                event = listener.process(frame, self.behind)
        except Exception as error:
            listener.close()
            if turn is None:
                raise
            event = on.Failed(turn, describe(error))
        if self.behind > STALE:  # dropping old audio is also what lets a slow machine catch up
            listener.close()
            event = None if turn is None else on.HeardNothing(turn, "expired")
        if event:
            self.post(event)

    def _run(self, turn: int, call: Call) -> None:
        try:
            self.post(on.Ran(turn, True, self._parts.perform(call)))
        except DeclinedError as refusal:
            self.post(on.Ran(turn, False, str(refusal)))
        except UnclearError as doubt:
            self.post(on.Ran(turn, False, str(doubt), missing=doubt.parameter))
        except StoreError as error:
            self.post(on.Ran(turn, False, "Sorry, that was not saved.", error=str(error)))
        except Exception as error:
            self.post(on.Ran(turn, False, "Sorry, that didn't work.", error=describe(error)))
        if self._reminder:
            self._reminder.check()

    def _prefill(self, prefill: do.Prefill) -> None:
        """A guess that has been overtaken is skipped, and one that fails costs the turn nothing."""
        if self._current == prefill.turn and not self._mind.backlog:
            self._parts.language_model().answer(build_prompt(prefill.messages), lambda _: False)

    def _answer(self, answer: do.Answer) -> None:
        turn = answer.turn
        self.post(on.Loading(turn))
        model = self._parts.language_model()
        self.post(on.News(turn))
        stream_answer(
            model, answer.messages, self._wants(turn), lambda text: self.post(on.Clause(turn, text))
        )
        self.post(on.Answered(turn))
