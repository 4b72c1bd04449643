"""Finds the stretches of a request that could be a handler's arguments."""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from agent.language.words import split
from agent.orchestrator.handler import DeclinedError, Handler, Parameter

MAX_WORDS = 40  # in a request that is searched so


class Span(NamedTuple):
    start: int
    end: int
    words: str


def spans(text: str, parameter: Parameter, world: object) -> Iterator[Span]:
    """Every run of words that is a value for `parameter`, the longest first."""
    pairs = itertools.combinations_with_replacement(split(text)[:MAX_WORDS], 2)
    for first, last in sorted(pairs, key=lambda pair: pair[0].start - pair[1].end):
        try:
            parameter.read(words := text[first.start : last.end], world)
        except (ValueError, DeclinedError):
            continue
        yield Span(first.start, last.end, words)


def spot(text: str, handler: Handler, world: object) -> tuple[dict[str, str], str]:
    """The slots that can be told by their form alone, and the text that is left."""
    slots = {}
    for name, parameter in handler.parameters.items():
        if not parameter.slot.free and (span := next(spans(text, parameter, world), None)):
            slots[name], text = span.words, f"{text[: span.start]} {text[span.end :]}"
    return slots, text
