"""Feeds events to the state machine on one thread, and hands its actions to the others."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from agent.audio import FRAME_SECONDS, Samples
from agent.clock import Cancel, Clock
from agent.health import describe
from agent.orchestrator.decisions import Call
from agent.orchestrator.handler import DeclinedError, Done, UnclearError
from agent.runtime import actions as do
from agent.runtime import events as on
from agent.runtime.agenda import Agenda, Lookout
from agent.runtime.machine import Machine
from agent.runtime.mind import Mind
from agent.runtime.workers import Crew, Worker
from agent.store import DiskFullError, StoreError

if TYPE_CHECKING:
    from agent.runtime.listener import Listener
    from agent.runtime.mouth import Mouth

STALE = 8.0  # seconds, after which what was said is no longer acted on


@dataclass(frozen=True)
class Parts:
    """What a runtime drives. One that serves only typed text has no listener or mouth."""

    clock: Clock
    perform: Callable[[Call], Done]
    mind: Mind
    listener: "Listener | None" = None
    mouth: "Mouth | None" = None
    agendas: Sequence[Agenda] = ()


class Runtime:
    def __init__(self, machine: Machine, parts: Parts) -> None:
        self.machine = machine
        self.watchers: list[Callable[[do.Report], None]] = []  # called on the loop's thread
        self.capture: Callable[[bool], None] = lambda _: None
        self._parts = parts
        self._clock = parts.clock
        self._crew = Crew()
        self.loop, self._ears, self._voice = map(self._crew.hire, ("loop", "listen", "speak"))
        self._reader = self._crew.hire("read", patience=120)
        self._writer = self._crew.hire("answer", patience=300)
        # These two write to the store, so they finish what they have been given.
        self.hands = self._crew.hire("handle", patience=120, thorough=True)
        watch = self._crew.hire("agenda", thorough=True)
        self._wanted = frozenset[int]()
        self._deadline: float | None = None
        self._cancel_tick: Cancel = lambda: None
        self._lookouts = [
            Lookout(agenda, parts.clock, watch, lambda notice: self.post(on.Due(notice)))
            for agenda in parts.agendas
        ]

    @property
    def behind(self) -> float:
        """Seconds of audio that the listener has yet to take."""
        return self._ears.backlog * FRAME_SECONDS

    @property
    def heeds_speech(self) -> bool:
        """Whether the echo is mild enough for plain speech to interrupt a reply."""
        listener = self._parts.listener
        return self.machine.heeds_speech and not (listener and listener.talk.poor_echo)

    def start(self) -> None:
        """Announces what fell due while the device was off, and watches for the rest."""
        self.check_agendas()
        self._reader.submit(self._parts.mind.paraphrases.prepare)

    def check_agendas(self) -> None:
        for lookout in self._lookouts:
            lookout.check()

    def post(self, event: on.Event, ago: float = 0.0) -> None:
        """Safe on any thread."""
        when = self._clock.now() - ago
        self.loop.submit(lambda: self._handle(event, when))

    def hear(self, frame: Samples) -> None:
        """Safe on any thread, and never waits."""
        played = self._parts.mouth.played() if self._parts.mouth else None
        self._ears.submit(lambda: self._process(frame, played))

    def tap(self) -> None:
        self.post(on.Button(down=True))
        self.post(on.Button(down=False))

    def deafened(self) -> None:
        """The microphone has gone, so an utterance in progress will never end by itself."""
        self.post(on.Talk(going_on=False))
        turn = self.machine.turn
        if turn and turn.stage == "listening" and not self.machine.ringing:
            self.post(on.Failed(turn.number, "the microphone stopped"))

    def stuck(self) -> list[str]:
        """The names of the threads that have hung."""
        return self._crew.stuck()

    def settle(self) -> None:
        """Waits until everything that the events so far have set off is done."""
        self._crew.settle()

    def close(self) -> bool:
        """Whether every thread has stopped."""
        self._wanted = frozenset()
        stopped = self._crew.close()
        self._cancel_tick()
        for lookout in self._lookouts:
            lookout.close()
        return stopped

    def _handle(self, event: on.Event, when: float) -> None:
        actions = self.machine.handle(event, when)
        self._wanted = self.machine.wanted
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
        listener, mouth, mind = self._parts.listener, self._parts.mouth, self._parts.mind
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
                self._assign(self.hands, turn, lambda: self._run(turn, call))
            case do.Interpret(turn):
                self._assign(self._reader, turn, lambda: self._interpret(action))
            case do.Answer(turn):
                answer = partial(mind.answer, action, self._wants(turn), self.post)
                self._assign(self._writer, turn, answer)
            case do.Prefill() if mind.model_loaded():
                self._writer.submit(lambda: self._prefill(action))
            case do.Speak(turn) if mouth:
                speak = partial(mouth.speak, action, self._wants(turn), self.post)
                self._assign(self._voice, turn, speak)
            case do.Drain(turn) if mouth:
                self._assign(self._voice, turn, lambda: mouth.drain(turn, self.post))
            case do.Tone(name) if mouth:
                mouth.tone(name)
            case do.Hush() if mouth:
                mouth.hush()
            case do.Settle(notices, heard):
                for lookout in self._lookouts:
                    for notice in notices:
                        lookout.settle(notice, heard)

    def _wants(self, turn: int) -> Callable[[], bool]:
        return lambda: turn in self._wanted

    def _assign(self, worker: Worker, turn: int, task: Callable[[], None]) -> None:
        """Skips the task if its turn has ended by then, and fails the turn if it raises."""

        def attempt() -> None:
            try:
                if turn in self._wanted:
                    task()
            except Exception as error:
                self.post(on.Failed(turn, describe(error)))

        worker.submit(attempt)

    def _process(self, frame: Samples, played: "Samples | None") -> None:
        if (listener := self._parts.listener) is None:
            return
        if listener.turn is not None and (
            listener.turn not in self._wanted or self.machine.state != "listening"
        ):
            listener.close()
        turn = listener.turn
        try:
            events = listener.process(frame, played, self.behind) if self.behind <= STALE else []
        except Exception as error:
            listener.close()
            if turn is None:
                raise
            events = [on.Failed(turn, describe(error))]
        if self.behind > STALE:  # dropping old audio is also what lets a slow machine catch up
            listener.close()
            events = [] if turn is None else [on.HeardNothing(turn, "expired")]
        for event in events:
            self.post(event)

    def _run(self, turn: int, call: Call) -> None:
        failed = partial(on.Ran, turn, call, ok=False)
        try:
            self.post(on.Ran(turn, call, self._parts.perform(call)))
        except DeclinedError as refusal:
            self.post(failed(Done(str(refusal))))
        except UnclearError as doubt:
            self.post(failed(Done(str(doubt)), missing=doubt.parameter))
        except StoreError as error:
            why = " My disk is full." * isinstance(error, DiskFullError)
            self.post(failed(Done(f"Sorry, that was not saved.{why}"), error=str(error)))
        except Exception as error:
            self.post(failed(Done("Sorry, that didn't work."), error=describe(error)))
        self.check_agendas()

    def _interpret(self, interpret: do.Interpret) -> None:
        turn, mind = interpret.turn, self._parts.mind
        if offer := mind.interpret(interpret, self.post):
            plan = partial(mind.plan, turn, offer, self._wants(turn), self.post)
            self._assign(self._writer, turn, plan)

    def _prefill(self, prefill: do.Prefill) -> None:
        """A guess that has been overtaken is skipped, and one that fails costs the turn nothing."""
        if prefill.turn in self._wanted and not self._writer.backlog:
            self._parts.mind.prefill(prefill)
