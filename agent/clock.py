"""Time, real or driven by a recording."""

import contextlib
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Protocol

Cancel = Callable[[], object]

_BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
_BOARD = Path("/proc/device-tree/model")
_SYNCHRONISED = Path("/run/systemd/timesync/synchronized")
_BATTERY_CLOCK = Path("/sys/class/rtc/rtc0/since_epoch")
_YEAR_2025 = 1_735_689_600


class Clock(Protocol):
    boot: str  # differs after each restart of the machine

    def uptime(self) -> float:
        """Seconds since that restart, asleep or awake. Setting the clock does not move it."""

    def is_set(self) -> bool:
        """Whether `wall` comes from the network or a battery, and not from before a power cut."""

    def now(self) -> float:
        """Seconds since some moment; never steps back."""

    def wall(self) -> float:
        """Unix time."""

    def call_at(self, when: float, callback: Callable[[], None]) -> Cancel:
        """Calls back, on any thread, once `now` has reached `when`."""


class RealClock:
    def __init__(self) -> None:
        started = f"{(self.wall() - self.uptime()) / 60:.0f}"
        self.boot = _BOOT_ID.read_text() if _BOOT_ID.exists() else started

    def uptime(self) -> float:
        return time.clock_gettime(getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC))

    def is_set(self) -> bool:
        if not _BOARD.exists() or _SYNCHRONISED.exists():  # a computer has a clock battery
            return True
        with contextlib.suppress(OSError, ValueError):  # a Pi 5 without one counts from 1970
            return int(_BATTERY_CLOCK.read_text()) > _YEAR_2025
        return False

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

    def __init__(self, wall: float | None = None, *, is_set: bool = True) -> None:
        self.boot = str(uuid.uuid4())
        self._is_set = is_set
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

    def uptime(self) -> float:
        return self._now

    def is_set(self) -> bool:
        return self._is_set

    def leap(self, seconds: float) -> None:
        self._epoch += seconds

    def advance(self, seconds: float) -> None:
        self._now += seconds
        for key, (when, callback) in self._calls.copy().items():
            if when <= self._now and self._calls.pop(key, None) is not None:
                callback()
