"""Reduces writing to the words that would be spoken, so that spellings of one sentence agree."""

import re
import unicodedata
from typing import NamedTuple

from agent.language.numbers import cardinal, digit_by_digit, ordinal

SHORT_FORMS = {
    "%": "percent",
    "&": "and",
    "+": "plus",
    "°": "degrees",
    "ok": "okay",
    "oz": "ounce",
    "mr": "mister",
    "dr": "doctor",
}

_WORD = re.compile(
    r"""
      (?P<hour>\d\d?) (?: : | \.(?=\d\d\s?[ap]\.?m\b) ) (?P<minute>\d\d) (?!\d)
    | (?P<ordinal>\d{1,3}) (?:st|nd|rd|th) \b
    | (?P<minus>(?<!\w)[-\u2212])?
      (?: (?P<whole>\d{1,3}(?:,\d{3})+(?!\d) | \d+) | (?<![\w.])(?=\.\d) )
      (?:\.(?P<decimals>\d+))?
    | [^\W\d_] (?: [^\W\d_] | [\u0300-\u036f] | ['\u2018\u2019\u02bc`](?=[^\W\d_]) )*
    | [%&+°=<>$£€√] | (?<=\d)[/*,:](?=\d)
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Word(NamedTuple):
    """A written word: how it is said, and where it stands in the text."""

    spoken: str
    start: int
    end: int


def split(text: str) -> list[Word]:
    """The words of `text`. Case, accents and punctuation go; a sign that changes meaning stays."""
    return [Word(_say(found), *found.span()) for found in _WORD.finditer(text)]


def spoken(text: str) -> str:
    """Reads "A 12-oz Café" as "a twelve ounce cafe"."""
    return " ".join(word.spoken for word in split(text))


def letters(text: str) -> str:
    """What is left when spacing goes too: "snow boy" and "Snowboy" sound the same."""
    return spoken(text).replace(" ", "")


def _say(found: re.Match[str]) -> str:
    if found["hour"]:
        minute = int(found["minute"])
        return cardinal(int(found["hour"])) + (f" {cardinal(minute)}" if minute else "")
    if found["ordinal"]:
        return ordinal(int(found["ordinal"]))
    if found["whole"] or found["decimals"]:
        return _say_number(found)
    decomposed = unicodedata.normalize("NFKD", found[0].casefold())
    word = re.sub(r"[\u0300-\u036f'\u2018\u2019\u02bc`]", "", decomposed)
    return SHORT_FORMS.get(word, word)


def _say_number(found: re.Match[str]) -> str:
    parts = ["minus"] if found["minus"] else []
    if found["whole"]:
        digits = found["whole"].replace(",", "")
        parts.append(cardinal(int(digits)) if len(digits) <= 6 else digit_by_digit(digits))
    if found["decimals"]:
        parts += ["point", digit_by_digit(found["decimals"])]
    return " ".join(parts)
