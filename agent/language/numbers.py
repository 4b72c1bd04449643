"""Numbers as a grammar spells them, and back."""

import re

from text_to_num import text2num

_UNITS = (  # noqa: SIM905
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
).split()
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}


def cardinal(number: int) -> str:
    """25 -> "twenty five"."""
    if number < 20:
        return _UNITS[number]
    if number < 100:
        head, rest = _TENS[number // 10 - 2], number % 10
    elif number < 1000:
        head, rest = f"{cardinal(number // 100)} hundred", number % 100
    else:
        head, rest = f"{cardinal(number // 1000)} thousand", number % 1000
    return f"{head} {cardinal(rest)}" if rest else head


def ordinal(number: int) -> str:
    """25 -> "twenty fifth"."""
    *head, last = cardinal(number).split()
    regular = f"{last[:-1]}ieth" if last.endswith("y") else f"{last}th"
    return " ".join([*head, _IRREGULAR_ORDINALS.get(last, regular)])


def digit_by_digit(digits: str) -> str:
    """Reads "007" as "zero zero seven"."""
    return " ".join(_UNITS[int(digit)] for digit in digits)


def read_whole_number(words: str) -> int:
    if words in ("a", "an"):
        return 1
    return int(text2num(re.sub(r"^a (?=hundred|thousand)", "one ", words), "en"))
