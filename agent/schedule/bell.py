"""Tells the runtime what to ring, and what was missed. An alert stays stored until it is heard."""

import contextlib
import math
from datetime import datetime

from agent.clock import Clock
from agent.language.durations import say_duration
from agent.runtime.announcements import Notice
from agent.schedule.alerts import Alert, Alerts
from agent.schedule.civil import CivilTime
from agent.store import StoreError

# Seconds past due, after which it is reported as missed and not rung.
_TOO_LATE = {"timer": 60, "alarm": 600, "reminder": 600}
_MOST_NAMED = 3
_UNSET = "My clock is not set, so alarms may be wrong. You can tell me the time and the date."

_Occurrence = tuple[int, datetime | None, int]


class Bell:
    def __init__(self, alerts: Alerts, clock: Clock, time: CivilTime) -> None:
        self._alerts = alerts
        self._clock = clock
        self._time = time
        self._taken: set[_Occurrence] = set()  # announced, and not yet settled
        self._unheard: set[_Occurrence] = set()
        self._warned = False

    def wait(self) -> float | None:
        return next((alert.left for alert in self._waiting()), None)

    def take_due(self) -> list[Notice]:
        with contextlib.suppress(StoreError):  # on a full disk, it must still ring
            self._alerts.save()
            self._alerts.follow_clock()
        waiting = self._waiting()
        due = [alert for alert in waiting if alert.left <= 0]
        self._taken.update(map(_occurrence, due))
        missed = [each for each in due if self._is_missed(each)]
        rings = [each for each in due if not self._is_missed(each)]
        notices = [
            Notice(_ring(alert) if index < _MOST_NAMED else "And there are more.", "alarm", alert)
            for index, alert in enumerate(rings)
        ]
        notices += [self._missed(alert, index) for index, alert in enumerate(missed)]
        if rings:
            self._alerts.rung = rings[0], math.inf
        if not (self._warned or self._time.is_set) and any(each.local for each in waiting):
            self._warned = True
            notices.append(Notice(_UNSET, "kept"))
        return notices

    def settle(self, notice: Notice, heard: bool) -> None:
        if not isinstance(alert := notice.key, Alert):
            return
        if notice.kind == "alarm":
            self._alerts.rung = alert, self._clock.now() if heard else -math.inf
        if heard:
            self._alerts.move_on(alert)
        else:
            self._unheard.add(_occurrence(alert))
        self._taken.discard(_occurrence(alert))

    def _is_missed(self, alert: Alert) -> bool:
        return -alert.left > _TOO_LATE[alert.kind] or _occurrence(alert) in self._unheard

    def _missed(self, alert: Alert, index: int) -> Notice:
        """One that rang to an empty room is told of when someone is there."""
        unheard = _occurrence(alert) in self._unheard
        self._unheard.discard(_occurrence(alert))
        late = "" if unheard else f", by {say_duration(int(-alert.left) // 60 * 60)}"
        text = (
            f"You missed your {alert.label}{late}." if index < _MOST_NAMED else "And some others."
        )
        if alert.days:  # tomorrow's ring must not wait for today's report
            self._alerts.move_on(alert)
        return Notice(text, "kept" if unheard else "news", None if alert.days else alert)

    def _waiting(self) -> list[Alert]:
        alerts = self._alerts.all()
        return [each for each in alerts if not each.paused and _occurrence(each) not in self._taken]


def _occurrence(alert: Alert) -> _Occurrence:
    return alert.id, alert.local, alert.duration


def _ring(alert: Alert) -> str:
    if alert.kind == "timer":
        return f"Your {alert.label} is done."
    return f"This is your {alert.label}."
