"""Alarms, one-off and repeating."""

import contextlib
import re
from datetime import date
from typing import Annotated

from agent.handlers import cues
from agent.handlers.slots import Duration, read_name
from agent.handlers.when import AlarmTime, When, say_when, schedule
from agent.handlers.world import World
from agent.language.dates import read_date
from agent.language.durations import say_duration
from agent.language.figures import figures
from agent.language.moments import Moment, read_moment, say_days, say_time, settle
from agent.language.wording import count, say_some
from agent.language.words import letters, spoken
from agent.orchestrator.handler import DeclinedError, Done, Effect, Slot, UnclearError, handler
from agent.schedule.alerts import Alert

_SNOOZE = 540
_SNOOZE_WITHIN = 120  # seconds of the end of a ring
_PARTS_OF_DAY = {"morning": range(12), "afternoon": range(12, 18), "evening": range(18, 24)}


def _read_which(words: str, world: World) -> str:
    if len(words.split()) > 8 or re.search(
        r"\b(?:all|any|every|except|but|not)\b|^(?:set|on)$", spoken(words)
    ):
        raise ValueError("not one alarm")
    if (words := re.sub(r"^(?:the|my|an?)\b ?|\s(?:alarm|one)$", "", words, flags=re.I)).strip():
        return words
    raise ValueError("not one alarm")


def _read_purpose(words: str, world: World) -> str:
    try:
        read_date(words, world.time.local().date())
    except ValueError:
        return read_name(words, world)
    raise ValueError("a day, not a name")


def _read_filter(words: str, world: World) -> str:
    """A time or a day. Other words after "what alarms are" narrow nothing down."""
    if not re.search(r"\d|day|morrow|night|morning|noon|evening|week", figures(words)):
        raise ValueError("not a time or a day")
    return _read_which(words, world)


Filter = Annotated[str, Slot(read=_read_filter, free=True)]
Purpose = Annotated[str, Slot(read=_read_purpose, free=True)]
Which = Annotated[str, Slot("Which alarm?", _read_which, free=True)]  # its time, day or name


@handler(
    "alarm.set",
    Effect.REVERSIBLE,
    cues=[
        rf"(?:{cues.MAKE}|ring|sound) .*(?:alarms?|wake ?up call)|"
        "alarms? .*(?:for|at)|wake (?:me|up)|awake|out of bed|get (?:me )?up|alert me at"
    ],
    patterns=[
        "(@set) (me) (a, an, the, my) (new) alarm $text:when",
        "(@set) (a, an, the, my) alarm $text:when [called, named, labelled, labeled] $text:name",
        "@set (a, an) $text:when alarm",
        "@set (a, an, the, my) alarm [called, named] $text:name [for, at] $text:when",
        "$wake:wake $text:when",
        "(I have to, I must, I've got to) $rise:wake (by) $text:when",
        "@set (a, an) $repeat:day alarm $text:when",
        "@set (a, an) alarm for [my, the] $text:name at $text:when",
    ],
    examples=[
        "set up a new alarm",
        "I need an alarm for 6 am",
        "I would like alarms set for both 5 am and 6 am",
        "put on an alarm clock at 1 pm",
        "schedule a wake up call for 6:30 tomorrow",
        "I have to get up at 5 am, so add an alarm",
        "make sure I am awake by 7 am",
        "get me out of bed at 8 am",
        "have the alarm go off at 4 pm",
        "program my alarm to ring and wake me at 9 am",
        "alert me at 5 pm",
        "turn on a reminder alarm in 2 hours",
    ],
    question=lambda world, when, name: f"Set an alarm for {say_when(world, when)}?",
)
def set_alarm(world: World, when: AlarmTime, name: Purpose = "") -> Done:
    """Set an alarm for a time of day, once or on some days of each week."""
    text = f"Alarm set, for {schedule(world, 'alarm', name, when)}."
    return Done(text, {"which": name or (say_time(when.at) if when.at else "newest")})


@handler(
    "alarm.list",
    Effect.READ,
    cues=[f"{cues.TELL}|next|any|status", "alarms?"],
    patterns=[
        "[what, which] alarms [do I have, are, have I] (set) (for) $text:which",
        "[do I have, is there, are there] [an, any] [alarm, alarms] (set) (for) $text:which",
    ],
    examples=[
        "tell me about all the alarms I have set",
        "what time is my wakeup alarm set for",
        "show me the alarm times",
        "when will my next alarm go off",
        "did I set an alarm for tomorrow morning",
        "are there any alarms on today",
        "check which alarms are currently active",
        "let me know the list of my scheduled alarms",
        "how many alarms do I have",
        "confirm my alarm settings",
    ],
)
def list_alarms(world: World, which: Filter = "") -> str:
    """Tell which alarms are set."""
    alarms = _find(world, which)
    return f"You have {count(len(alarms), 'alarm')}: {say_some(_describe(world, alarms))}."


@handler(
    "alarm.cancel",
    Effect.REVERSIBLE,
    cues=[f"{cues.CANCEL}|stop", "alarm"],
    patterns=[
        "@cancel (the, my) $text:which alarm",
        "@cancel (the, my) [alarm, alarms] (set, I set, I have set) [for, at, on, of] $text:which",
        "@cancel (the, my) alarm [called, named] $text:which",
    ],
    follow_ups=["[cancel, delete, remove] [it, that, that one]"],
    examples=["get rid of the alarm", "take off my alarm", "disable the wake up alarm I set"],
    question="Cancel the {which} alarm?",
)
def cancel_alarm(world: World, which: Which = "") -> Done:
    """Cancel one alarm, by its time, day or name."""
    if not which and world.alerts.just_rang("alarm"):  # so that tomorrow's still rings
        return Done("", quiets=True)
    world.alerts.remove([alarm := _one(world, which)])
    return Done(f"Cancelled the alarm for {_describe(world, [alarm])[0]}.", quiets=alarm.left <= 0)


@handler(
    "alarm.move",
    Effect.REVERSIBLE,
    patterns=[
        "[change, move, reset] (the, my) alarm to $text:when",
        "[change, move, reset] (the, my) $text:which alarm to $text:when",
    ],
    follow_ups=["[change it to, move it to, make it, make that] $text:when"],
)
def move_alarm(world: World, when: AlarmTime, which: Which = "") -> Done:
    """Move an alarm to another time. One that repeats goes on repeating."""
    alarm = _one(world, which)
    return Done(
        f"Moved it to {move(world, alarm, when)}.", {"which": "newest"}, quiets=alarm.left <= 0
    )


def move(world: World, alert: Alert, when: When) -> str:
    """Returns the wording of when it will now ring."""
    if alert.kind == "timer" and when.at:
        raise DeclinedError("A timer needs a length of time.")
    if alert.days and when.at and not when.days:
        moment = Moment(when.at.time(), False, None, alert.days)
        when = When(settle(moment, world.time.local(), dawn=None), alert.days)
    wording = schedule(world, alert.kind, alert.name, when)
    if (alert.local, alert.days) != (when.at, when.days) or not when.at:
        world.alerts.remove([alert])
    return wording


@handler(
    "alarm.cancel_all",
    Effect.CONSEQUENTIAL,
    cues=[cues.CANCEL, "alarms|(?:every|all) alarm"],
    examples=["remove any alarms that I have set", "get rid of every alarm", "delete all alarms"],
    question="Cancel all your alarms?",
)
def cancel_alarms(world: World) -> Done:
    """Cancel every alarm."""
    world.alerts.remove(alarms := _find(world, ""))
    return Done(f"Cancelled {count(len(alarms), 'alarm')}.", quiets=alarms[0].left <= 0)


@handler(
    "alarm.snooze",
    Effect.REVERSIBLE,
    patterns=["snooze (it, the alarm, my alarm) (for) $text:duration"],
    answers_ring=True,
)
def snooze(world: World, duration: Duration = _SNOOZE) -> Done:
    """Have what has just rung ring again a little later."""
    if world.alerts.rung is None or world.alerts.since_ring() > _SNOOZE_WITHIN:
        raise DeclinedError("Nothing is ringing.")
    alert = world.alerts.rung[0]
    world.alerts.count_down(alert.kind, alert.name or "snoozed", duration)
    return Done(f"Snoozed, for {say_duration(duration)}.", quiets=True)


def _one(world: World, which: str) -> Alert:
    if len(alarms := _find(world, which)) > 1:
        raise UnclearError("which", f"Which one: {say_some(_describe(world, alarms), 'or')}?")
    return alarms[0]


def _describe(world: World, alarms: list[Alert]) -> list[str]:
    return [say_when(world, each) + f", called {each.name}" * bool(each.name) for each in alarms]


def _find(world: World, which: str) -> list[Alert]:
    alarms = world.alerts.all("alarm")
    picked = {"next": alarms[:1], "first": alarms[:1], "newest": sorted(alarms)[-1:]}.get(
        spoken(which)
    )
    if picked is None:
        today = world.time.local().date()
        picked = [each for each in alarms if not which or _is_meant(each, which, today)]
    if not picked:
        raise DeclinedError("You have no such alarm." if alarms else "You have no alarms.")
    return picked


def _is_meant(alarm: Alert, words: str, today: date) -> bool:
    if letters(alarm.name) == letters(words) or (at := alarm.local) is None:
        return letters(alarm.name) == letters(words)

    def rings_on(day: date | None) -> bool:
        return day is None or day == at.date() or (day > at.date() and day.weekday() in alarm.days)

    with contextlib.suppress(ValueError):
        moment = read_moment(words, today)
        hours = (at.hour - moment.time.hour) % (12 if moment.twelve_hour else 24)
        same_time = not hours and at.minute == moment.time.minute
        return same_time and rings_on(moment.date) and moment.days in ((), alarm.days)
    *day, part = spoken(words).replace("this ", "today ").split()
    if at.hour not in _PARTS_OF_DAY.get(part, range(24)):
        return False
    rest = " ".join(day if part in _PARTS_OF_DAY else [*day, part])
    if not rest or (alarm.days and rest.removesuffix("s") in say_days(alarm.days).lower()):
        return True
    with contextlib.suppress(ValueError):
        return rings_on(read_date(rest.removesuffix("s"), today))
    return False
