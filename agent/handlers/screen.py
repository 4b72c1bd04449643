"""What the console's open pages show, and where they are to go."""

import threading
import time

_OPEN_FOR = 40.0  # seconds since a page last asked for news


class Screen:
    def __init__(self) -> None:
        self.version = 0
        self.destination = 0, ""  # a page, with the version at which it was asked for
        self._pages: dict[str, tuple[str, float]] = {}  # the repository of each, and when it asked
        self._changed = threading.Condition()

    @property
    def is_open(self) -> bool:
        return bool(self._open_pages())

    def repositories(self) -> set[str]:
        return set(filter(None, self._open_pages()))

    def change(self, go_to: str = "") -> None:
        with self._changed:
            self.version += 1
            if go_to:
                self.destination = self.version, go_to
            self._changed.notify_all()

    def wait(self, page: str, repository: str, seen: int, timeout: float) -> None:
        """Called by an open page, which has seen that version."""
        with self._changed:
            now = time.monotonic()
            self._pages = {
                key: each for key, each in self._pages.items() if now - each[1] < _OPEN_FOR
            }
            self._pages[page] = repository, now
            self._changed.wait_for(lambda: self.version != seen or page not in self._pages, timeout)

    def leave(self, page: str) -> None:
        with self._changed:
            self._pages.pop(page, None)
            self._changed.notify_all()

    def _open_pages(self) -> list[str]:
        now = time.monotonic()
        return [
            repository for repository, then in [*self._pages.values()] if now - then < _OPEN_FOR
        ]
