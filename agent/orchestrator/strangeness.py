"""Judges the words of a request that no argument has taken."""

import re
from collections.abc import Set
from itertools import pairwise

from agent.language.dates import WEEKDAYS
from agent.language.figures import figures
from agent.language.words import spoken

# They change no request.
_NEUTRAL = frozenset(
    """a about also an and any are be been can could current currently do does exact exactly for
    get give go going have help i id im is it its just know let like me mine my need now of on
    ones our please really right see should so some tell that thats the there these this those to
    us want we what whats which will with would you your youre""".split()  # noqa: SIM905
)
_POINTERS = frozenset(
    """about after at before between by during except for from in inside near of on outside to
    until when where while with without my our the""".split()  # noqa: SIM905
)
_WHEN = frozenset(
    [
        *WEEKDAYS,
        *"""today tonight tomorrow yesterday morning afternoon evening night noon midnight later
        next last every daily week weekend month year hour hours minute minutes ago""".split(),  # noqa: SIM905
    ]
)


def strange_words(text: str, known: Set[str]) -> list[str]:
    return [word for word in spoken(text).split() if word not in known and word not in _NEUTRAL]


def is_qualified(text: str, known: Set[str], *, phrases: bool) -> bool:
    """Whether it has a strange number or time; or with `phrases`, one such as "my flight"."""
    words, strange = spoken(text).split(), strange_words(text, known)
    if _WHEN.intersection(strange) or re.search(r"\d", figures(" ".join(strange))):
        return True
    return phrases and any(a in _POINTERS and b in strange for a, b in pairwise(words))
