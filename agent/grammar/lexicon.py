"""Sets of phrases, and Rhino's built-in ones."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from string import ascii_lowercase

from agent.language.numbers import cardinal, ordinal
from agent.language.words import letters


class Lexicon:
    """A trie of letters. Every use of a slot type shares one, so size adds and never multiplies."""

    __slots__ = ("children", "phrase", "value")

    def __init__(self, phrases: Iterable[tuple[str, str]] = ()) -> None:
        """Each pair is a phrase and the value that a slot takes from it."""
        self.children: dict[str, Lexicon] = {}
        self.phrase = self.value = ""  # set where a phrase ends
        for phrase, value in phrases:
            node = self
            for letter in letters(phrase):
                if letter not in node.children:
                    node.children[letter] = Lexicon()
                node = node.children[letter]
            if not node.phrase:
                node.phrase, node.value = phrase, value

    def entries(self) -> Iterator[tuple[str, str]]:
        """Each phrase with its value."""
        nodes = [self]
        for node in nodes:
            nodes += node.children.values()
            if node.phrase:
                yield node.phrase, node.value

    @classmethod
    def of(cls, phrases: Iterable[str]) -> "Lexicon":
        """Phrases that stand for themselves."""
        return cls((phrase, phrase) for phrase in phrases)


# Stands for one or more words of any kind. Text patterns may use it; Rhino has no such thing.
ANY_TEXT = Lexicon()


def _integers(stop: int) -> list[tuple[str, str]]:
    return [(cardinal(n), str(n)) for n in range(stop)]


def _ordinals(stop: int) -> list[tuple[str, str]]:
    return [(ordinal(n), f"{n}{ordinal(n)[-2:]}") for n in range(1, stop)]


def _alphabet() -> list[tuple[str, str]]:
    return [(letter, letter) for letter in ascii_lowercase]


def _percentages() -> list[tuple[str, str]]:
    amounts = [*_integers(101), ("a hundred", "100")]
    return [(f"{phrase} percent", f"{value}%") for phrase, value in amounts]


BUILT_IN: dict[str, Callable[[], list[tuple[str, str]]]] = {
    "pv.SingleDigitInteger": lambda: _integers(10),
    "pv.TwoDigitInteger": lambda: _integers(100) + [(f"oh {p}", v) for p, v in _integers(10)[1:]],
    "pv.Percent": _percentages,
    "pv.SingleDigitOrdinal": lambda: _ordinals(10),
    "pv.TwoDigitOrdinal": lambda: _ordinals(100),
    "pv.Alphabetic": _alphabet,
    "pv.Alphanumeric": lambda: _alphabet() + _integers(10),
}


@cache
def built_in(name: str) -> Lexicon:
    return Lexicon(BUILT_IN[name]())
