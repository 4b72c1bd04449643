"""Wakes the runtime when something stored falls due."""

from collections.abc import Callable
from typing import Protocol

from agent.clock import Cancel, Clock
from agent.runtime.workers import Worker

_LONGEST_WAIT = 10.0  # the wall clock may be set, or a laptop sleep, in the meantime


class Agenda(Protocol):
    def next_due(self) -> float | None:
        """Unix time."""

    def take_due(self) -> str:
        """What to announce now, if anything. It stays stored until `settle`."""

    def settle(self) -> None: ...


class Reminder:
    """Touches the agenda only on `worker`, which also runs the handlers that change it."""

    def __init__(
        self, agenda: Agenda, clock: Clock, worker: Worker, announce: Callable[[str], None]
    ) -> None:
        self._agenda = agenda
        self._clock = clock
        self._worker = worker
        self._announce = announce
        self._cancel: Cancel = lambda: None

    def check(self) -> None:
        self._worker.submit(self._check)

    def settle(self) -> None:
        self._worker.submit(self._agenda.settle)

    def close(self) -> None:
        self._cancel()

    def _check(self) -> None:
        self._cancel()
        if text := self._agenda.take_due():
            self._announce(text)
        if (due := self._agenda.next_due()) is not None:
            wait = min(due - self._clock.wall(), _LONGEST_WAIT)
            self._cancel = self._clock.call_at(self._clock.now() + wait, self.check)
