"""Muting, by the switch or by command. Either one mutes, and both outlast a restart."""

import threading
from collections.abc import Callable
from typing import Literal

from agent.store import Store

Source = Literal["switch", "command"]


class Mute:
    def __init__(self, store: Store, has_switch: bool, apply: Callable[[bool], None]) -> None:
        self._store = store
        self._apply = apply
        self._lock = threading.Lock()
        # The switch's last position holds until its pin has been read, and if it cannot be.
        self.by: dict[Source, bool] = {
            "switch": has_switch and store.preference("muted by switch", False),
            "command": store.preference("muted by command", False),
        }

    @property
    def on(self) -> bool:
        return any(self.by.values())

    def set(self, source: Source, on: bool) -> None:
        """Takes effect first, so that a full disk cannot keep the microphone open."""
        with self._lock:
            changed, self.by[source] = on != self.by[source], on
            self._apply(self.on)
            if changed:
                self._store.set_preference(f"muted by {source}", on)
