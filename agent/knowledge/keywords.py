"""The words that say what a question is about."""

import re

_COMMON = frozenset(
    """a about an and any are as at be been by can could did do does for from get had has have how
    i if in is it its me my of on or our say should so tell that the their there these they this
    to us was we were what whats when where wheres which who whos why will with would you your
    s t""".split()  # noqa: SIM905
)


def keywords(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return list(dict.fromkeys(word for word in words if word not in _COMMON))
