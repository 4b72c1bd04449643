"""Moments, read from words: "half past six tomorrow", "weekdays at seven", "in ten minutes"."""

import re
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from agent.language.dates import WEEKDAYS, read_date
from agent.language.figures import figures
from agent.language.wording import say_list

_SETS = {
    "every day": range(7),
    "weekdays": range(5),
    "weekends": range(5, 7),
}
_DAY = "|".join(WEEKDAYS)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?<![a-z])([ap])\.? ?m\b\.?", r" \1m"),
        (r"[,?!]|\.(?!\d)| o ?clock\b| hours\b| sharp\b", ""),
        (r"\b(?:12 )?(?:noon|midday)\b", "12 pm"),
        (r"\b(?:12 )?midnight\b", "12 am"),
        (r"\btonight\b", "today night"),
        (r"\bthis (?=morning|afternoon|evening)", "today "),
        (r"\b(?:every|each) (?=morning|afternoon|evening|night)", "every day "),
        (r"\b(?:daily|everyday|each day)\b", "every day"),
        (r"\b(?:every|each) (week ?day|weekend)s?\b|\b(week ?day|weekend)s?\b", r"\1\2s"),
        (r"\bweek days\b|\bmonday (?:to|through) friday\b", "weekdays"),
    )
]
_TIME = (
    r"(?:(?P<offset>half|(?:a )?quarter|\d\d?)(?: minutes)? (?P<way>past|after|to|before) )?"
    r"(?P<hour>\d\d?)(?:[:. ]?(?P<minute>[0-5]\d))?(?: (?P<half>am|pm))?"
)
_TIMES = re.compile(rf"(?<![\w:.-]){_TIME}(?![\w:.-])")
_PART = re.compile(r"\b(?:in the |at )?(morning|afternoon|evening|night)s?\b")
_REPEAT = re.compile(rf"(?:(?:every|each) (?:{_DAY})|(?:{_DAY})s)(?: (?:and )?(?:{_DAY})s?)*")


class Moment(NamedTuple):
    """What was said, and no more."""

    time: time
    twelve_hour: bool  # it might as well be twelve hours later
    date: date | None
    days: tuple[int, ...]  # on which it repeats; Monday is 0


def read_moment(text: str, today: date) -> Moment:
    """Raises ValueError unless there is a time of day, and every other word is understood."""
    words = figures(text)
    for pattern, replacement in _REWRITES:
        words = pattern.sub(replacement, words)
    part = _PART.search(words)
    words = " ".join(_PART.sub("", words, 1).split())
    for start in range(len(words)):
        if found := _TIMES.match(words, start):
            rest = re.sub(r"\b(?:at|for|on)\b", "", f"{words[:start]} {words[found.end() :]}")
            try:
                day, days = _read_days(" ".join(rest.split()), today)
                moment = Moment(*_read_time(found, part[1] if part else ""), day, days)
            except ValueError:  # as when the number belongs to the date
                continue
            # "Tonight at one" is tomorrow by the calendar.
            late = day and (moment.time == time() or (part and part[1] == "night"))
            after_midnight = day and late and moment.time.hour < 5
            return moment._replace(date=day + timedelta(1)) if day and after_midnight else moment
    raise ValueError("not a time")


def settle(moment: Moment, now: datetime, *, dawn: int | None) -> datetime:
    """The next such local time. A bare hour is the nearest, or on a given day, from `dawn` on."""
    times = [moment.time]
    if moment.twelve_hour:
        morning = moment.time.replace(hour=moment.time.hour % 12)
        times = [morning, morning.replace(hour=morning.hour + 12)]
        if dawn is not None:
            times = [each for each in times if dawn <= each.hour < dawn + 12]
    days = [moment.date] if moment.date else [now.date() + timedelta(n) for n in range(8)]
    fitting = [day for day in days if not moment.days or day.weekday() in moment.days]
    moments = [datetime.combine(day, each) for day in fitting for each in times]
    return next((each for each in moments if each > now), moments[-1])


def say_time(moment: datetime | time) -> str:
    minutes = f":{moment.minute:02}" if moment.minute else ""
    return f"{moment.hour % 12 or 12}{minutes} {'AM' if moment.hour < 12 else 'PM'}"


def say_days(days: tuple[int, ...]) -> str:
    if name := next((name for name, each in _SETS.items() if tuple(each) == days), None):
        return name if name == "every day" else f"on {name}"
    return f"every {say_list([WEEKDAYS[day].title() for day in days])}"


def _read_days(words: str, today: date) -> tuple[date | None, tuple[int, ...]]:
    if words in _SETS:
        return None, tuple(_SETS[words])
    if _REPEAT.fullmatch(words):
        return None, tuple(number for number, name in enumerate(WEEKDAYS) if name in words)
    return read_date(words, today) if words else None, ()


def _read_time(found: re.Match[str], part: str) -> tuple[time, bool]:
    hour, half = int(found["hour"]), found["half"]
    if not half and part and 1 <= hour <= 12:
        small_hours = part == "night" and (hour < 5 or hour == 12)
        half = "am" if part == "morning" or small_hours else "pm"
    if hour > 23 or (half == "am" and hour > 12) or (found["offset"] and found["minute"]):
        raise ValueError("not a time")
    twelve_hour = not half and 1 <= hour <= 12 and not found["hour"].startswith("0")
    minutes = 60 * (hour % 12 + 12 * (half == "pm") if half else hour) + int(found["minute"] or 0)
    if offset := found["offset"]:
        size = int(offset) if offset.isdigit() else 30 if offset == "half" else 15
        minutes += size if found["way"] in ("past", "after") else -size
    return time(*divmod(minutes % 1440, 60)), twelve_hour
