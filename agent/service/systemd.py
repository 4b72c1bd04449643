"""systemd's protocols: readiness, status and the watchdog; and asking for the power off."""

import contextlib
import math
import os
import socket
from collections.abc import Callable
from pathlib import Path


class Notifier:
    """Does nothing when systemd did not start this process."""

    def __init__(self) -> None:
        self._address = os.environ.get("NOTIFY_SOCKET", "")
        watchdog = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
        self.feed_every = watchdog / 4 or math.inf  # seconds

    @property
    def supervised(self) -> bool:
        return bool(self._address)

    def send(self, **fields: object) -> None:
        if not self._address:
            return
        lines = [f"{name}={' '.join(str(value).split())}" for name, value in fields.items()]
        abstract = self._address.startswith("@")
        address = f"\0{self._address[1:]}" if abstract else self._address
        sender = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        with sender, contextlib.suppress(OSError):
            sender.sendto("\n".join(lines).encode(), socket.MSG_DONTWAIT, address)


def power_switch() -> Callable[[], None] | None:
    """The service has no privileges, so it makes a file that a unit of the system watches for."""
    request = os.environ.get("DESKVOICE_POWER_OFF")
    return Path(request).touch if request else None
