"""Lengths of time, read from words and put back into them."""

import re
from fractions import Fraction

from agent.language.numbers import read_whole_number
from agent.language.wording import say_list
from agent.language.words import spoken

_UNITS = {"day": 86_400, "hour": 3600, "minute": 60, "second": 1}
_SHORT_UNITS = {"hr": "hour", "h": "hour", "min": "minute", "sec": "second", "s": "second"}
_FRACTIONS = {
    "half": Fraction(1, 2),
    "one / two": Fraction(1, 2),
    "quarter": Fraction(1, 4),
    "one / four": Fraction(1, 4),
    "three quarters": Fraction(3, 4),
    "three / four": Fraction(3, 4),
}

_FRACTION = rf"(?:an? |one (?!one))?(?P<fraction>{'|'.join(_FRACTIONS)})"
_PART = re.compile(rf"(?:and )?(?P<amount>.+?) (?P<unit>{'|'.join(_UNITS | _SHORT_UNITS)})s?\b ?")
_MIXED = re.compile(rf"(?:(?P<whole>.+?) (?:and )?)??{_FRACTION}(?: of)?(?: an?)?")
_TRAILING = re.compile(rf"and {_FRACTION}")


def read_duration(text: str) -> int:
    """Seconds in "an hour and a half" or "2 min 30 s". Raises ValueError for anything more."""
    rest = spoken(text)
    total = Fraction(0)
    unit = None
    while part := _PART.match(rest):
        size = _UNITS[_SHORT_UNITS.get(part["unit"], part["unit"])]
        if unit and size >= unit:  # "five minutes, ten minutes" is a correction, not a sum
            raise ValueError("units out of order")
        total, unit, rest = total + _amount(part["amount"]) * size, size, rest[part.end() :]
    if unit and (trailing := _TRAILING.fullmatch(rest)):
        total += _FRACTIONS[trailing["fraction"]] * unit
    elif rest or not unit:
        raise ValueError("not a length of time")
    return round(total)


def say_duration(seconds: int, *, adjective: bool = False) -> str:
    """90 -> "1 minute and 30 seconds", or as an adjective "1 minute 30 second"."""
    parts = []
    for unit, size in _UNITS.items():
        count, seconds = divmod(seconds, size)
        if count:
            parts.append(f"{count} {unit}" + ("" if count == 1 or adjective else "s"))
    return " ".join(parts) if adjective else say_list(parts or ["0 seconds"])


def _amount(words: str) -> Fraction:
    if mixed := _MIXED.fullmatch(words):
        return _FRACTIONS[mixed["fraction"]] + (
            read_whole_number(mixed["whole"]) if mixed["whole"] else 0
        )
    whole, point, decimals = words.partition("point ")
    if not point:
        return Fraction(read_whole_number(words))
    digits = "".join(str(read_whole_number(word)) for word in decimals.split())
    return Fraction(f"{read_whole_number(whole.strip() or 'zero')}.{digits}")
