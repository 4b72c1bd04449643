"""Rhino's expression syntax: phrases, [choices], (optionals), $type:slots and @macros."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from agent.grammar.lexicon import BUILT_IN, Lexicon, built_in

MAX_EXPRESSION_LENGTH = 4000
MAX_PHRASE_LENGTH = 200
MAX_ELEMENTS = 40

_PIECE = re.compile(r"\[[^\[\]()]*\]|\([^\[\]()]*\)|[^\s\[\]()]+|\S")
_SLOT = re.compile(r"\$([\w.]+):([^\W\d]\w*)")
_MACRO = re.compile(r"@(\w+)")


class ExpressionError(ValueError):
    """Carries the cause only; the caller knows the file and line."""


class Option(NamedTuple):
    """One phrase out of a lexicon, captured under `slot` if that is set."""

    lexicon: Lexicon
    slot: str | None = None


class Element(NamedTuple):
    options: tuple[Option, ...]
    optional: bool = False

    @classmethod
    def of(cls, phrases: Iterable[str], *, optional: bool = False) -> "Element":
        """A choice among plain phrases."""
        return cls((Option(Lexicon.of(phrases)),), optional)


class Rule(NamedTuple):
    """One expression of an intent. `origin` is its "file:line"."""

    intent: str
    elements: tuple[Element, ...]
    origin: str
    text: str = ""

    @property
    def slots(self) -> set[str]:
        return {slot for element in self.elements for _, slot in element.options if slot}


class Scope(NamedTuple):
    """The slot types and macros that an expression may name."""

    slot_types: Mapping[str, Lexicon]
    macros: Mapping[str, Lexicon]


def parse_expression(text: str, scope: Scope) -> tuple[Element, ...]:
    if len(text) > MAX_EXPRESSION_LENGTH:
        raise ExpressionError(f"an expression may have {MAX_EXPRESSION_LENGTH} characters at most")
    pieces = list(_PIECE.finditer(text))
    for piece in pieces:
        if piece[0] in "[]()":
            raise ExpressionError(f"unmatched '{piece[0]}' (groups must close, and cannot nest)")
    elements: list[Element] = []
    words: list[str] = []  # a run of plain words is one phrase
    for piece in pieces:
        if text[piece.end() : piece.end() + 1].strip():
            raise ExpressionError(f"put a space after '{piece[0]}'")
        if piece[0][0] in "[($@":
            elements += [*_phrase(words, scope), _element(piece[0], scope)]
            words = []
        else:
            words.append(piece[0])
    elements += _phrase(words, scope)
    _check_whole(elements)
    return tuple(elements)


def parse_phrase(text: str) -> str:
    """The phrase with its spacing and apostrophes made plain."""
    phrase = " ".join(unicodedata.normalize("NFC", text).replace("\u2019", "'").split())
    if len(phrase) > MAX_PHRASE_LENGTH:
        raise ExpressionError(f"a phrase may have {MAX_PHRASE_LENGTH} characters at most")
    for sign in phrase:
        if not (sign.isalpha() or sign in " '"):
            remedy = "spell numbers out" if sign.isdigit() else "use letters and apostrophes only"
            raise ExpressionError(f"{sign!r} cannot stand in the phrase '{phrase}': {remedy}")
    if not phrase.strip(" '"):
        raise ExpressionError("a phrase or alternative is empty")
    return phrase


def _phrase(words: list[str], scope: Scope) -> list[Element]:
    return [_element(" ".join(words), scope)] if words else []


def _element(text: str, scope: Scope) -> Element:
    items = [item.strip() for item in text[1:-1].split(",")] if text[0] in "[(" else [text]
    phrases = tuple(parse_phrase(item) for item in items if not {"$", "@"} & set(item))
    options = [Option(_shared_lexicon(phrases))] if phrases else []
    options += [_reference(item, scope) for item in items if {"$", "@"} & set(item)]
    return Element(tuple(options), optional=text[0] == "(")


@lru_cache(maxsize=4096)
def _shared_lexicon(phrases: tuple[str, ...]) -> Lexicon:
    """Equal groups get one object, which lets the automaton merge expressions that start alike."""
    return Lexicon.of(phrases)


def _reference(text: str, scope: Scope) -> Option:
    if macro := _MACRO.fullmatch(text):
        if macro[1] not in scope.macros:
            raise ExpressionError(f"macro '{macro[1]}' is not defined")
        return Option(scope.macros[macro[1]])
    if slot := _SLOT.fullmatch(text):
        kind, name = slot.groups()
        if kind in BUILT_IN:
            return Option(built_in(kind), name)
        if kind not in scope.slot_types:
            raise ExpressionError(f"slot type '{kind}' is not defined")
        return Option(scope.slot_types[kind], name)
    raise ExpressionError(f"'{text}' must be one phrase, one $type:name or one @macro")


def _check_whole(elements: list[Element]) -> None:
    if len(elements) > MAX_ELEMENTS:
        raise ExpressionError(f"an expression may have {MAX_ELEMENTS} parts at most")
    if all(element.optional for element in elements):
        raise ExpressionError("an expression needs a part that is not optional")
    seen: set[str] = set()
    for element in elements:
        names = {slot for _, slot in element.options if slot}
        if twice := names & seen:
            raise ExpressionError(f"slot name '{min(twice)}' is used twice")
        seen |= names
