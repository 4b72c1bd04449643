"""What is wrong with the device at the moment, part by part."""

import logging
import threading
import traceback
from collections.abc import Callable
from pathlib import Path

from agent.errors import DeskvoiceError

log = logging.getLogger(__name__)


class Health:
    """Logs changes only, so that a fault which lasts all day is one line in the journal."""

    def __init__(self, *, quiet: bool = False) -> None:
        self._quiet = quiet
        self._troubles: dict[str, str] = {}
        self._watchers: list[Callable[[], None]] = []
        self._lock = threading.Lock()

    @property
    def troubles(self) -> dict[str, str]:
        return self._troubles.copy()

    def watch(self, changed: Callable[[], None]) -> None:
        self._watchers.append(changed)

    def report(self, part: str, trouble: str | None) -> None:
        """None means that the part is well."""
        with self._lock:
            if self._troubles.get(part) == trouble:
                return
            if trouble is None:
                del self._troubles[part]
            else:
                self._troubles[part] = trouble
        if not self._quiet:
            log.warning("%s: %s", part, trouble or "working again")
        for changed in self._watchers:
            changed()


def describe(error: BaseException) -> str:
    """A line fit for the journal. A library's message may quote what was said, so is left out."""
    if isinstance(error, DeskvoiceError):
        return str(error)
    frames = traceback.extract_tb(error.__traceback__)
    where = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{where}"
