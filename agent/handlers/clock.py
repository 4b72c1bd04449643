"""The time and the date, here and elsewhere."""

from datetime import date, datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from agent.handlers.world import World
from agent.language.dates import WEEKDAYS, read_date, say_date
from agent.language.moments import read_moment, say_time
from agent.language.places import find_place
from agent.language.wording import count
from agent.language.words import spoken
from agent.orchestrator.handler import DeclinedError, Effect, Slot, handler

_UNSET = "But my clock has not been set since the power came back. You can tell me the time."
# They are towns too, but a request seldom means those.
_NOT_PLACES = {"time", "date", "of", "the time", "day", "hour", "much", "best", "same", "march"}


def _read_place(words: str, world: World) -> str:
    if spoken(words) in _NOT_PLACES:
        raise ValueError("not a place")
    find_place(words)
    return words


def _read_day(words: str, world: World) -> date:
    return read_date(words, world.time.local().date())


def _read_clock(words: str, world: World) -> datetime:
    today = world.time.local().date()
    moment = read_moment(words, today)
    if moment.twelve_hour or moment.days:
        raise DeclinedError("Please say that again, with AM or PM.")
    return datetime.combine(moment.date or today, moment.time)


Place = Annotated[str, Slot("Where?", _read_place, after=("in", "for"))]
Day = Annotated[date, Slot("Which day?", _read_day)]


@handler(
    "clock.time",
    Effect.READ,
    cues=[
        "what (?:time|hour)|the (?:\\w+ )?(?:time|hour)|(?:current|local) time|how late|"
        "time (?:is it|it is|now|in)|^time$|clock says?"
    ],
    patterns=[
        "what time is it (now, right now) in $text:place (now, right now)",
        "[what's, what is, tell me] the (current) time in $text:place (now, right now)",
    ],
    follow_ups=["(and) [what about, how about, in] (in) $text:place"],
    examples=[
        "what time of day is it",
        "what hour is it over there in Madrid",
        "how late is it at the moment",
        "give me the current local time",
        "do you have the exact time",
        "let me know what the time is here",
        "I wonder what the clock says",
        "show the present time in Cairo currently",
        "check the time",
    ],
)
def tell_time(world: World, place: Place = "") -> str:
    """Tell the time, here or in another place."""
    here = world.time.local()
    if not place:
        return _admit(world, f"It's {say_time(here)}.")
    name, zone = find_place(place)
    there = world.time.local(zone=ZoneInfo(zone))
    day = f" on {there:%A}" * (there.date() != here.date())
    return _admit(world, f"It's {say_time(there)}{day} in {name}.")


@handler(
    "clock.date",
    Effect.READ,
    cues=[
        "date|(?:what|which) (?:day|month|year)|(?:is the|me the|current) (?:day|month|year)\\b|"
        "what(?:s| is)(?: it)? (?:today|tomorrow)"
    ],
    patterns=[
        "what [day, date, day of the week] [is, was, will it be] (it) $text:day",
        "[when is, when's, when was] $text:day",
        f"is [it, today] (a) [{', '.join(WEEKDAYS)}] (today)",
    ],
    examples=[
        "give me today's date",
        "which day of the week is it",
        "what is the current month, day and year",
        "tell me the date it will be 4 days from now",
        "what's tomorrow's date going to be",
        "let me know what day we are on",
        "what day does Christmas fall on",
        "what is today",
        "what is the date today in Lima",
        "what was the full date yesterday",
    ],
)
def tell_date(world: World, day: Day | None = None, place: Place = "") -> str:
    """Tell today's date, or another day's."""
    today = world.time.local().date()
    if place and day in (None, today):
        name, zone = find_place(place)
        there = world.time.local(zone=ZoneInfo(zone))
        return _admit(world, f"It's {say_date(there.date(), year=True)}, in {name}.")
    verb = "It's" if day in (None, today) else "That's" if day and day > today else "That was"
    return _admit(world, f"{verb} {say_date(day or today, year=True)}.")


@handler(
    "clock.days_until",
    Effect.READ,
    cues=["how (?:many|long|far)", "until|till|before|left|away|to"],
    patterns=["how [many days, long] (is it, are there, are left) [until, till, to] $text:day"],
    examples=[
        "how many days are left before Christmas",
        "how many more weeks to go until Halloween",
        "how far away is Easter",
    ],
)
def tell_days_until(world: World, day: Day) -> str:
    """Tell how many days there are until a date."""
    if (days := (day - world.time.local().date()).days) <= 0:
        return _admit(world, f"That was {count(-days, 'day')} ago." if days else "That's today.")
    weeks = f", or {count(days // 7, 'week')}" + f" and {count(days % 7, 'day')}" * bool(days % 7)
    return _admit(world, f"{count(days, 'day')}{weeks * (days > 13)}, until {say_date(day)}.")


@handler(
    "clock.set_time",
    Effect.CONSEQUENTIAL,
    patterns=["[set, change] [the, your] [time, clock] to $text:time", "the time is $text:time"],
    question=lambda world, time: f"Set my clock to {say_time(time)}, on {say_date(time.date())}?",
)
def set_time(world: World, time: Annotated[datetime, Slot("To what time?", _read_clock)]) -> str:
    """Set the device's clock."""
    world.time.set(time)
    return f"It's now {say_time(time)}, on {say_date(time.date(), year=True)}."


@handler(
    "clock.set_date",
    Effect.CONSEQUENTIAL,
    patterns=["[set, change] [the, your] date to $text:day", "the date is $text:day"],
    question=lambda world, day: f"Set my date to {say_date(day, year=True)}?",
)
def set_date(world: World, day: Day) -> str:
    """Set the device's date."""
    world.time.set(now := datetime.combine(day, world.time.local().time()).replace(microsecond=0))
    return f"It's now {say_time(now)}, on {say_date(day, year=True)}."


def _admit(world: World, answer: str) -> str:
    return answer if world.time.is_set else f"{answer} {_UNSET}"
