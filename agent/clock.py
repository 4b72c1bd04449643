"""Time, real or driven by a recording."""

import threading
import time
from collections.abc import Callable
from typing import Protocol

Cancel = Callable[[], object]


class Clock(Protocol):
    def now(self) -> float:
        """Seconds since some moment; never steps back."""

    def wall(self) -> float:
        """Unix time."""

    def call_at(self, when: float, callback: Callable[[], None]) -> Cancel:
        """Calls back, on any thread, once `now` has reached `when`."""


class RealClock:
    def now(self) -> float:
        return time.monotonic()

    def wall(self) -> float:
        return time.time()

    def call_at(self, when: float, callback: Callable[[], None]) -> Cancel:
        timer = threading.Timer(when - self.now(), callback)
        timer.daemon = True
        timer.start()
        return timer.cancel


class VirtualClock:
    """Stands still until it is advanced."""

    def __init__(self, wall: float | None = None) -> None:
        self._now = 0.0
        self._epoch = time.time() if wall is None else wall
        self._calls: dict[object, tuple[float, Callable[[], None]]] = {}

    def now(self) -> float:
        return self._now

    def wall(self) -> float:
        return self._epoch + self._now

    def call_at(self, when: float, callback: Callable[[], None]) -> Cancel:
        key = object()
        self._calls[key] = when, callback
        return lambda: self._calls.pop(key, None)

    def advance(self, seconds: float) -> None:
        self._now += seconds
        for key, (when, callback) in self._calls.copy().items():
            if when <= self._now and self._calls.pop(key, None) is not None:
                callback()
