"""Finds the stretches of a request that could be a handler's arguments."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from agent.language.words import split
from agent.orchestrator.handler import DeclinedError, Handler, Parameter, UnclearError

MAX_WORDS = 40  # in a request that is searched so
_OWNERS = ("my", "the", "our", "a")


class Span(NamedTuple):
    start: int
    end: int
    words: str


def spans(text: str, parameter: Parameter, world: object) -> Iterator[Span]:
    """Every run of words that is a value for `parameter`, the longest first."""
    words, slot = split(text)[:MAX_WORDS], parameter.slot
    said = ["", *(word.spoken for word in words), ""]
    runs = itertools.combinations_with_replacement(range(len(words)), 2)
    for first, last in sorted(runs, key=lambda run: run[0] - run[1]):
        if slot.after and said[first] not in slot.after:
            continue
        if slot.before and (said[last + 2] not in slot.before or said[first] not in _OWNERS):
            continue
        start, end = words[first].start, words[last].end
        try:
            parameter.read(text[start:end], world)
        except (ValueError, DeclinedError, UnclearError):
            continue
        yield Span(start, end, text[start:end])


def spot(text: str, handler: Handler, world: object) -> tuple[dict[str, str], str]:
    """The slots that can be told by their form or place, and the text that is left."""
    slots = {}
    for name, parameter in handler.parameters.items():
        findable = parameter.slot.before or not parameter.slot.free
        if findable and (span := next(spans(text, parameter, world), None)):
            slots[name], text = span.words, f"{text[: span.start]} {text[span.end :]}"
    return slots, text
