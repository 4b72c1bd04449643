"""What is set to ring. A countdown goes by the uptime, and a time of day by the local clock."""

import math
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from dateutil.rrule import WEEKLY, rrule

from agent.clock import Clock
from agent.language.durations import say_duration
from agent.language.moments import say_time
from agent.orchestrator.handler import DeclinedError
from agent.schedule.civil import LEAP, CivilTime
from agent.store import Store, StoreError

Kind = Literal["timer", "alarm", "reminder"]

MAX_ALERTS = 5000
_JUST = 20.0  # seconds since a ring ended, for "stop the alarm" still to be about it


class Alert(NamedTuple):
    id: int
    kind: Kind
    name: str
    duration: int  # of a countdown; else 0
    local: datetime | None  # the next time of day; None for a countdown
    days: tuple[int, ...]  # on which it repeats
    paused: bool
    left: float  # seconds until it is due, which are negative once it is

    @property
    def label(self) -> str:
        if self.kind == "reminder":
            return f"reminder {self.name}"
        plain = say_time(self.local) if self.local else say_duration(self.duration, adjective=True)
        return f"{self.name or plain} {self.kind}"


class Alerts:
    def __init__(self, store: Store, clock: Clock, time: CivilTime) -> None:
        self.rung: tuple[Alert, float] | None = None  # the last, and when its ring ended
        self._store = store
        self._clock = clock
        self._time = time
        # Those that have moved on though the disk was full: to this time, or out of the store.
        self._unsaved: dict[int, datetime | None] = {}

    def since_ring(self) -> float:
        """Seconds since something last rang; negative while it does."""
        return self._clock.now() - self.rung[1] if self.rung else math.inf

    def just_rang(self, kind: Kind) -> bool:
        return self.rung is not None and self.rung[0].kind == kind and self.since_ring() < _JUST

    def all(self, kind: Kind | None = None) -> list[Alert]:
        """Soonest first."""
        rows = self._store.run("SELECT * FROM alerts WHERE kind = coalesce(?, kind)", kind)
        now, uptime, alerts = self._time.unix(), self._clock.uptime(), []
        unsaved, clock_is_set = self._unsaved.copy(), self._time.is_set
        for number, sort, name, duration, due, boot, due_uptime, paused, written, days in rows:
            local = written and datetime.fromisoformat(written)
            if number in unsaved and not (local := unsaved[number]):
                continue
            if local:
                left = self._time.to_unix(local) - now
            elif paused is not None:
                left = paused
            elif boot == self._clock.boot:
                left = due_uptime - uptime
            elif clock_is_set and due - now <= duration:  # it may come from another machine
                left = due - now
            else:  # a clock that came back behind cannot make it longer than it ever was
                left = min(due - now, duration - uptime)
            repeat = tuple(map(int, days))
            alerts.append(Alert(number, sort, name, duration, local, repeat, bool(paused), left))
        return sorted(alerts, key=lambda alert: alert.left)

    def count_down(self, kind: Kind, name: str, seconds: int) -> None:
        self._insert(kind, name, seconds, *self._deadline(seconds), None, None, "")

    def set_for(self, kind: Kind, name: str, local: datetime, days: tuple[int, ...]) -> None:
        """The same again changes nothing."""
        if not any((a.name, a.local, a.days) == (name, local, days) for a in self.all(kind)):
            repeat = "".join(map(str, days))
            self._insert(kind, name, 0, None, None, None, None, local.isoformat(), repeat)

    def adjust(self, alert: Alert, left: float, *, paused: bool) -> None:
        duration = max(alert.duration + round(left - alert.left), 1)
        self._store.run(
            "UPDATE alerts SET duration = ?, due = ?, boot = ?, due_uptime = ?, paused = ? "
            "WHERE id = ?",
            *(duration, *self._deadline(left), max(left, 1) if paused else None, alert.id),
        )

    def remove(self, alerts: list[Alert]) -> None:
        with self._store.transaction():
            for alert in alerts:
                self._store.run("DELETE FROM alerts WHERE id = ?", alert.id)

    def move_on(self, alert: Alert) -> None:
        """Once it has been dealt with: to its next time, or out of the store."""
        if alert.local and alert.days:
            self._unsaved[alert.id] = _next(alert, max(alert.local, self._time.local()))
        elif any(each.id == alert.id and each.left <= 0 for each in self.all(alert.kind)):
            self._unsaved[alert.id] = None
        with suppress(StoreError):
            self.save()

    def save(self) -> None:
        for number, local in self._unsaved.copy().items():
            if local:
                self._move(number, local)
            else:
                self._store.run("DELETE FROM alerts WHERE id = ?", number)
            del self._unsaved[number]

    def follow_clock(self) -> None:
        """After a leap, so that what is stored is still right if the power then fails."""
        skew = self._time.unix() - self._clock.uptime()
        self._store.run(
            "UPDATE alerts SET due = due_uptime + ?1 WHERE boot = ?2 "
            "AND abs(due - due_uptime - ?1) > ?3",
            *(skew, self._clock.boot, LEAP),
        )
        # A clock that was ahead has moved a repeating alarm on too far. The margin is for the
        # hour that comes twice in autumn.
        soon = self._time.local() + timedelta(hours=2)
        for alert in self.all() if self._time.is_set else ():
            if alert.local and alert.days and (sooner := _next(alert, soon)) < alert.local:
                self._move(alert.id, sooner)

    def _move(self, number: int, local: datetime) -> None:
        self._store.run("UPDATE alerts SET local = ? WHERE id = ?", local.isoformat(), number)

    def _deadline(self, seconds: float) -> tuple[float, str, float]:
        return self._time.unix() + seconds, self._clock.boot, self._clock.uptime() + seconds

    def _insert(self, *values: object) -> None:
        if self._store.run("SELECT count(*) FROM alerts")[0][0] >= MAX_ALERTS:
            raise DeclinedError(f"I can keep {MAX_ALERTS} timers, alarms and reminders at most.")
        self._store.run("INSERT INTO alerts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", *values)


def _next(alert: Alert, after: datetime) -> datetime:
    assert alert.local
    start = datetime.combine(after.date(), alert.local.time())
    return next(rrule(WEEKLY, start, byweekday=alert.days).xafter(after))
