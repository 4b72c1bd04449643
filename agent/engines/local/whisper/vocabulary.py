"""Whisper's tokens, indexed by how they are said."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent.grammar import State
from agent.language.numbers import ordinal
from agent.language.words import letters

_PLAIN = re.compile(r" ?'?([A-Za-z]{3,})")
_SILENT = {" ", ",", ".", "?", "!", "-", ":", "'", "...", ".,", ' "', '"', '."', ',"', " -", "00"}


class Moves(NamedTuple):
    """The tokens that a grammar allows next, with the letters and the state that each leads to."""

    tokens: NDArray[np.intp]
    outcomes: list[tuple[str, State]]


class Vocabulary:
    """Lets a grammar take any spelling that Whisper likes: "12-ounce", "Twelve ounce", "12 oz"."""

    def __init__(self, pieces: Sequence[str], start: Sequence[int], previous: int) -> None:
        self.start = tuple(start)
        self.previous, self.no_speech = previous, previous + 1
        self.end = len(pieces)
        self._pieces = [piece.encode("latin-1") for piece in pieces]
        self._said: dict[str, list[int]] = {}
        for token, piece in enumerate(self._pieces):
            for reading in _readings(piece.decode(errors="replace")):
                self._said.setdefault(reading, []).append(token)
        self._sorted = [*sorted(self._said), "\U0010ffff"]
        # The tokens that show the word before them to be over.
        self.word_ends = np.flatnonzero([*(piece[0] in b' ,.?!:;"' for piece in self._pieces), 1])
        self.moves = lru_cache(maxsize=4096)(self._moves)

    @staticmethod
    def load(path: Path) -> "Vocabulary":
        return _shared(path.read_text())

    def text(self, tokens: Iterable[int]) -> str:
        return b"".join(self._pieces[token] for token in tokens).decode(errors="ignore").strip()

    def spell(self, text: str) -> tuple[int, ...]:
        """Longest pieces first, which for a few plain words is how Whisper would write them."""
        rest, tokens = text.encode(), []
        while rest:
            prefixes = (rest[:length] for length in range(len(rest), 0, -1))
            piece = next(prefix for prefix in prefixes if prefix in self._pieces)
            tokens.append(self._pieces.index(piece))
            rest = rest[len(piece) :]
        return tuple(tokens)

    def _moves(self, state: State) -> Moves:
        """Walks the automaton for as long as the letters are the start of some token."""
        tokens: list[int] = []
        outcomes: list[tuple[str, State]] = []
        walks = [("", state)]
        for said, reached in walks:
            spellings = self._said.get(said, [])
            tokens += spellings
            outcomes += [(said, reached)] * len(spellings)
            for letter, onward in reached.steps.items():
                longer = said + letter
                if self._sorted[bisect_left(self._sorted, longer)].startswith(longer):
                    walks.append((longer, onward))
        return Moves(np.array(tokens), outcomes)


@cache
def _shared(description: str) -> Vocabulary:
    """Whisper's sizes have the same tokens, which need indexing only once."""
    return Vocabulary(**json.loads(description))


def _readings(piece: str) -> list[str]:
    if plain := _PLAIN.fullmatch(piece):
        return [plain[1].lower()]
    if piece in _SILENT:
        return [""]
    if re.fullmatch(r" ?[0-9]{1,3}", piece):
        # "21st" is two tokens, of which the second supplies the ordinal's last two letters.
        return [letters(piece), letters(ordinal(int(piece)))[:-2]]
    bare = piece.strip(" '").lower()
    return [
        r for r in dict.fromkeys([letters(piece), bare]) if r.isalpha() and "\ufffd" not in piece
    ]
