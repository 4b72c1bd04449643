"""Wakes the runtime when something stored falls due."""

from collections.abc import Callable, Sequence
from typing import Protocol

from agent.clock import Cancel, Clock
from agent.runtime.announcements import Notice
from agent.runtime.workers import Worker

_LONGEST_WAIT = 10.0  # the wall clock may be set, or a laptop sleep, in the meantime


class Agenda(Protocol):
    def wait(self) -> float | None:
        """Seconds until it should be looked at again."""

    def take_due(self) -> Sequence[Notice]:
        """What to announce now. Each stays stored until it is settled."""

    def settle(self, notice: Notice, heard: bool) -> None:
        """Ignores a notice that is not its own."""


class Lookout:
    """Touches the agenda only on `worker`, so that no slow handler can delay an alarm."""

    def __init__(
        self, agenda: Agenda, clock: Clock, worker: Worker, announce: Callable[[Notice], None]
    ) -> None:
        self._agenda = agenda
        self._clock = clock
        self._worker = worker
        self._announce = announce
        self._cancel: Cancel = lambda: None

    def check(self) -> None:
        self._worker.submit(self._check)

    def settle(self, notice: Notice, heard: bool) -> None:
        self._worker.submit(lambda: self._agenda.settle(notice, heard))
        self.check()

    def close(self) -> None:
        self._cancel()

    def _check(self) -> None:
        self._cancel()
        wait: float | None = _LONGEST_WAIT  # so that a fault is not the last look
        try:
            for notice in self._agenda.take_due():
                self._announce(notice)
            wait = self._agenda.wait()
        finally:
            if wait is not None:
                when = self._clock.now() + min(wait, _LONGEST_WAIT)
                self._cancel = self._clock.call_at(when, self.check)
