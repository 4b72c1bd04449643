"""Turns the owner's words round, to be said back to them."""

import re

_SWAPS = {
    "i am": "you are",
    "i was": "you were",
    "i'm": "you're",
    "i've": "you've",
    "i'll": "you'll",
    "i'd": "you'd",
    "i": "you",
    "me": "you",
    "my": "your",
    "mine": "yours",
    "myself": "yourself",
    "our": "your",
    "we": "you",
}
_FIRST_PERSON = re.compile(rf"\b(?:{'|'.join(_SWAPS)})(?![\w'-])", re.IGNORECASE | re.ASCII)


def as_you(text: str) -> str:
    """Reads "I left my key" as "you left your key"."""
    return _FIRST_PERSON.sub(lambda found: _SWAPS[found[0].lower()], text.replace("\u2019", "'"))
