"""Days of the calendar, read from words and put back into them."""

import calendar
import re
from datetime import date, datetime, timedelta
from functools import cache

from dateutil import parser
from dateutil.relativedelta import relativedelta, weekday

from agent.language.figures import figures
from agent.language.numbers import ordinal

WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june", "july"),
    *("august", "september", "october", "november", "december"),
)
_NEARBY = {
    "today": 0,
    "tomorrow": 1,
    "yesterday": -1,
    "day after tomorrow": 2,
    "day before yesterday": -2,
}
_WEEKDAY, _MONTH = "|".join(WEEKDAYS), "|".join(f"{m[:3]}(?:{m[3:]})?" for m in _MONTHS)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_WRITTEN = re.compile(
    rf"(?:(?:{_MONTH}) {_DAY}|{_DAY} (?:of )?(?:{_MONTH}))(?P<year> \d{{4}})?"
    r"|(?P<iso>\d{4}-\d\d-\d\d)"
)
_COUNTED = re.compile(
    r"(?P<in>in )?(?P<count>\d{1,5}|an?) (?P<unit>day|week|month|year)s?"
    r"(?P<way> from now| from today| ago| time)?"
)
_IN_MONTH = re.compile(rf"([1-4]|last)\w* ({_WEEKDAY}) (?:of|in) (this|next) month")
_OTHER_NAMES = {"easter": "easter sunday", "xmas": "christmas", "new year": "new years"}


def read_date(text: str, today: date) -> date:
    """Where the words leave a choice, the next such day. Raises ValueError for anything else."""
    words = re.sub(r"^on |\bthe |[,.?]", "", figures(text))
    try:
        if day := _relative(words, today) or _written(words, today) or _holiday(words, today):
            return day
    except OverflowError:
        pass
    raise ValueError("not a date")


def say_date(day: date, *, year: bool = False) -> str:
    name = f"{WEEKDAYS[day.weekday()]}, {_MONTHS[day.month - 1]}".title()
    return f"{name} {ordinal(day.day)}" + f", {day.year}" * year


def say_day(day: date, today: date) -> str:
    """As it follows a time: "tomorrow", "on Friday"."""
    ahead = (day - today).days
    if ahead in (0, 1):
        return ("today", "tomorrow")[ahead]
    near = 0 < ahead < 7
    name = WEEKDAYS[day.weekday()].title() if near else say_date(day, year=day.year != today.year)
    return f"on {name}"


def _relative(words: str, today: date) -> date | None:
    if words in _NEARBY:
        return today + timedelta(_NEARBY[words])
    if named := re.fullmatch(rf"(this |next |last |coming |this coming )?({_WEEKDAY})", words):
        step = {"next ": 1, "last ": -1}.get(named[1], 0)
        return today + relativedelta(
            days=step, weekday=weekday(WEEKDAYS.index(named[2]), step or 1)
        )
    if (counted := _COUNTED.fullmatch(words)) and (counted["in"] or counted["way"]):
        count = int(counted["count"]) if counted["count"].isdigit() else 1
        step = -count if counted["way"] == " ago" else count
        return today + relativedelta(**{f"{counted['unit']}s": step})  # type: ignore[arg-type]
    if nth := _IN_MONTH.fullmatch(words):
        count, first = -1 if nth[1] == "last" else int(nth[1]), 31 if nth[1] == "last" else 1
        which = weekday(WEEKDAYS.index(nth[2]), count)
        return today + relativedelta(months=nth[3] == "next", day=first, weekday=which)
    if bare := re.fullmatch(r"([1-9]|[12]\d|3[01])(?:st|nd|rd|th)", words):
        days = (today + timedelta(ahead) for ahead in range(63))
        return next(day for day in days if day.day == int(bare[1]))
    return None


def _written(words: str, today: date) -> date | None:
    if not (found := _WRITTEN.fullmatch(words)):
        return None
    leap_year = datetime(2000, 1, 1)
    day = parser.parse(
        words if found["year"] or found["iso"] else f"{words} 2000", default=leap_year
    )
    if found["year"] or found["iso"]:
        return day.date()
    years = range(today.year, today.year + 9)
    fitting = (y for y in years if (day.month, day.day) != (2, 29) or calendar.isleap(y))
    return next(each for year in fitting if (each := day.date().replace(year=year)) >= today)


def _holiday(words: str, today: date) -> date | None:
    name, which = re.fullmatch(r"(?:next )?(.*?)(?: (this|next) year)?", words).groups()  # type: ignore[union-attr]
    name = _plain(name)
    years = {"this": [0], "next": [1]}.get(which, [0, 1])
    days = (_holidays(today.year + ahead).get(_OTHER_NAMES.get(name, name)) for ahead in years)
    return next((day for day in days if day and (which or day >= today)), None)


@cache
def _holidays(year: int) -> dict[str, date]:
    """Those of the United States, and the few others of England."""
    import holidays

    calendars = (
        holidays.country_holidays("GB", "ENG", year, observed=False),
        holidays.country_holidays(
            "US", None, year, False, False, categories=("public", "unofficial")
        ),
    )
    return {_plain(name): day for each in calendars for day in each for name in each.get_list(day)}


def _plain(name: str) -> str:
    return re.sub(r"'|(?<!^may) day$", "", name.casefold()).replace("saint ", "st ")
