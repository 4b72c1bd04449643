"""What waits to be said unasked: alarms first, then news, merged and held while anyone talks."""

import math
from dataclasses import dataclass, field
from typing import Literal

# In seconds.
RING_GAP = 3.0  # between rings, in which "stop" is listened for
RING_LIMIT = 600.0
_LONGEST_HOLD = 120.0  # of news, by talk that may be a television's


@dataclass(frozen=True)
class Notice:
    """An alarm rings until it is dismissed. News is said once; kept news, once someone is there."""

    text: str
    kind: Literal["alarm", "news", "kept"] = "news"
    key: object = field(default=None, compare=False)  # for whoever raised it


Notices = tuple[Notice, ...]


class Announcements:
    def __init__(self) -> None:
        self.talking = False
        self._waiting: list[tuple[Notice, float]] = []  # each with when it came
        self._ringing: list[tuple[Notice, float]] = []
        self._next_ring = math.inf

    @property
    def ringing(self) -> bool:
        return bool(self._ringing)

    @property
    def first_ring(self) -> float:
        """When the oldest alarm that has not yet rung fell due."""
        return self._oldest("alarm")

    @property
    def next_ring(self) -> float:
        return min(self.first_ring, self._next_ring)

    @property
    def next_news(self) -> float:
        return math.inf if self.ringing else self._oldest("news") + _LONGEST_HOLD * self.talking

    def add(self, notice: Notice, now: float) -> None:
        self._waiting.append((notice, now))

    def withdraw(self, key: object) -> None:
        self._waiting = [each for each in self._waiting if each[0].key is not key]

    def release_kept(self, now: float) -> None:
        for notice, _ in self._take("kept"):
            self.add(Notice(notice.text, "news", notice.key), now)

    def ring(self) -> Notices:
        self._ringing += self._take("alarm")
        self._next_ring = math.inf
        return tuple(notice for notice, _ in self._ringing)

    def rang(self, now: float) -> None:
        self._next_ring = now + RING_GAP if self._ringing else math.inf

    def news(self) -> Notices:
        return tuple(notice for notice, _ in self._take("news"))

    def end_rings(self, due_before: float) -> Notices:
        ended = tuple(notice for notice, since in self._ringing if since < due_before)
        self._ringing = [each for each in self._ringing if each[1] >= due_before]
        if not self._ringing:
            self._next_ring = math.inf
        return ended

    def _oldest(self, kind: str) -> float:
        return next((since for notice, since in self._waiting if notice.kind == kind), math.inf)

    def _take(self, kind: str) -> list[tuple[Notice, float]]:
        taken = [each for each in self._waiting if each[0].kind == kind]
        self._waiting = [each for each in self._waiting if each[0].kind != kind]
        return taken
