"""Reads every model through in the background, and replaces any that is damaged or missing."""

import threading
from collections.abc import Callable

from agent.assembly import Kit
from agent.models.library import ModelError
from agent.priority import run_last

_TO_FINISH = 3.0  # seconds


class Mender:
    def __init__(self, kit: Kit, restart: Callable[[], None]) -> None:
        self._kit = kit
        self._restart = restart
        self._doubted = kit.settings.models.in_use
        self._stale = kit.engines.deaf  # whether the engines would gain from a restart
        self._thread: threading.Thread | None = None
        self._closed = False

    def check(self) -> None:
        """Does nothing once all have been found sound."""
        if self._doubted and not (self._thread and self._thread.is_alive()):
            self._thread = threading.Thread(target=self._mend_all, name="models", daemon=True)
            self._thread.start()

    def close(self) -> None:
        """Waits for the model in hand to be read, but not for a download."""
        self._closed = True
        if self._thread:
            self._thread.join(_TO_FINISH)

    def _mend_all(self) -> None:
        run_last()
        self._doubted = [name for name in self._doubted if self._closed or not self._mend(name)]
        if self._stale and not self._doubted:
            self._restart()

    def _mend(self, name: str) -> bool:
        library, health = self._kit.library, self._kit.health
        try:
            if not library.is_intact(name):
                self._stale |= library.folder(name).exists()
                library.fetch(name, thorough=True)
        except ModelError as error:
            health.report(name, str(error))
            return False
        health.report(name, None)
        return True
