"""When an alarm or reminder is to ring: read from words, stored, and said back."""

import contextlib
import re
from datetime import datetime, timedelta
from typing import Annotated

import msgspec

from agent.handlers.slots import read_length
from agent.handlers.world import World
from agent.language.dates import say_day
from agent.language.durations import say_duration
from agent.language.moments import read_moment, say_days, say_time, settle
from agent.language.words import spoken
from agent.orchestrator.handler import DeclinedError, Slot
from agent.schedule.alerts import Alert, Kind

_WAKING = "waking "  # put before a time by "wake me", which is about the morning
_USUAL_HOURS = {"afternoon": 2, "evening": 7, "night": 8}
_MOMENT_PARTS = {
    "wake": _WAKING,
    **dict.fromkeys(["offset", "hour", "minute", "half", "day"], "{}"),
}


class When(msgspec.Struct, frozen=True, omit_defaults=True):
    """A local time, which may repeat, or else a delay."""

    at: datetime | None = None
    days: tuple[int, ...] = ()
    duration: int = 0
    also: "When | None" = None


def _read_when(words: str, world: World, dawn: int) -> When:
    delay = re.sub(rf"^(?:{_WAKING})?(?:in |after )?| from now$", "", spoken(words))
    with contextlib.suppress(ValueError):
        return When(duration=read_length(delay, world))
    try:
        return _read_time(words, world, dawn)
    except ValueError:
        first, joined, rest = words.partition(" and ")
        if not joined:
            raise
        also = _read_when(rest, world, dawn)
        when = _read_time(first.removeprefix("both "), world, dawn)
    if also.days != when.days:
        raise DeclinedError("Please ask for those one at a time.")
    return msgspec.structs.replace(when, also=also)


def _read_time(words: str, world: World, dawn: int) -> When:
    now, waking = world.time.local(), words.startswith(_WAKING)
    moment = read_moment(words.removeprefix(_WAKING).strip(), now.date())
    if not world.time.is_set:
        raise DeclinedError("My clock is not set. Say: set the time to, and then the time.")
    another_day = bool(moment.days) or moment.date not in (None, now.date())
    at = settle(moment, now, dawn=dawn if another_day or (waking and not moment.date) else None)
    if at <= now and moment.date == now.date() and f"{now:%A}".lower() in words.lower():
        at += timedelta(weeks=1)
    if at <= now:
        raise DeclinedError("That time has already passed.")
    return When(at, moment.days)


def read_alarm_time(words: str, world: World) -> When:
    return _read_when(words, world, dawn=4)


def _read_reminder_time(words: str, world: World) -> When:
    """A day will do, or a part of one. The hour is then read back."""
    with contextlib.suppress(ValueError):
        return _read_when(words, world, dawn=7)
    hour = next((hour for part, hour in _USUAL_HOURS.items() if part in words.lower()), 9)
    if spoken(words) in ("at", "on", "for"):
        raise ValueError("not a time")
    return _read_time(f"{words} at {hour}", world, dawn=7)


# "Five tomorrow" is in the morning for an alarm, and in the afternoon for a reminder.
AlarmTime = Annotated[When, Slot("For what time?", read_alarm_time, _MOMENT_PARTS)]
ReminderTime = Annotated[When, Slot("When?", _read_reminder_time, {"opening": "{}"})]


def schedule(world: World, kind: Kind, name: str, when: When) -> str:
    """Stores it, and returns the wording of when it will ring."""
    if when.at:
        world.alerts.set_for(kind, name, when.at, when.days)
    else:
        world.alerts.count_down(kind, name, when.duration)
    others = f", and {schedule(world, kind, name, when.also)}" if when.also else ""
    return say_when(world, when) + others


def say_when(world: World, when: When | Alert) -> str:
    at = when.at if isinstance(when, When) else when.local
    if at is None:
        seconds = when.duration if isinstance(when, When) else max(round(when.left), 1)
        return f"{say_duration(seconds)} from now"
    days = say_days(when.days) if when.days else say_day(at.date(), world.time.local().date())
    return f"{say_time(at)} {days}"
