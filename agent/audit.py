"""The log of turns: bounded, without secrets, and with words that expire."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from agent.clock import Clock
from agent.store import Store

MAX_TURNS = 10_000
_DAY = 86_400
_LINKED_WITHIN = 120  # seconds, for a turn to follow on from the one before
_MAX_LEAD_UP = 3
# All that is left of an event once its words have expired.
_FACTS = (
    *("event", "turn", "t", "by", "intent", "handler", "route"),
    *("effect", "slot", "ok", "message", "outcome", "seconds"),
)

Event = dict[str, Any]


class Entry(NamedTuple):
    id: int
    time: float
    follows: int | None  # the turn before it in the same conversation
    expired: bool
    events: list[Event]

    @property
    def request(self) -> str:
        return str(self.events[-1].get("request", ""))


class AuditLog:
    def __init__(self, store: Store, clock: Clock, keep_days: float) -> None:
        self._store = store
        self._clock = clock
        self._keep = keep_days * _DAY
        self._open: dict[int, list[Event]] = {}
        self._latest: WeakKeyDictionary[object, tuple[int, float]] = WeakKeyDictionary()

    def note(self, event: Event, conversation: object) -> Callable[[], None] | None:
        """At the end of a turn, returns the write that keeps it, for a thread that may wait."""
        if event["event"] != "state":
            self._open.setdefault(event["turn"], []).append(event)
        if event["event"] != "done":
            return None
        events = self._open.pop(event["turn"])
        kinds = {each["event"] for each in events}
        if event["outcome"] in ("repeated", "silence", "ignored") and "wake" not in kinds:
            return None  # an alarm that rings on would fill the log
        return lambda: self._write(events, conversation)

    def latest(self, count: int) -> list[Entry]:
        """Oldest first."""
        return self._read("ORDER BY id DESC LIMIT ?", count)[::-1]

    def leading_up_to(self, number: int) -> list[Entry]:
        """That turn, after the few that it followed on from."""
        entries = self._read("WHERE id = ?", number)
        for _ in range(_MAX_LEAD_UP if entries else 0):
            entries = self._read("WHERE id = ?", entries[0].follows) + entries
        return entries

    def expire(self) -> None:
        """Also of turns from the future, which a wrong clock would otherwise keep for ever."""
        self._store.run(
            "UPDATE turns SET words = NULL WHERE words IS NOT NULL AND (time <= ? OR time > ?)",
            self._clock.wall() - self._keep,
            self._clock.wall() + 366 * _DAY,
        )

    def _write(self, events: list[Event], conversation: object) -> None:
        now = self._clock.wall()
        previous, then = self._latest.get(conversation, (None, 0))
        facts = [{key: event[key] for key in _FACTS if key in event} for event in events]
        with self._store.transaction():
            [(number,)] = self._store.run(
                "INSERT INTO turns VALUES (NULL, ?, ?, ?, ?) RETURNING id",
                now,
                previous if now - then < _LINKED_WITHIN else None,
                json.dumps(facts),
                json.dumps(events) if self._keep else None,
            )
            self._store.run("DELETE FROM turns WHERE id <= ?", number - MAX_TURNS)
            self.expire()
        self._latest[conversation] = number, now

    def _read(self, clause: str, value: object) -> list[Entry]:
        self.expire()
        rows = self._store.run(f"SELECT id, time, follows, facts, words FROM turns {clause}", value)
        return [
            Entry(number, time, follows, words is None, json.loads(words or facts))
            for number, time, follows, facts, words in rows
        ]
