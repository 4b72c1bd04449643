"""What a turn has said, by the playback clock."""

import math
from typing import NamedTuple

from rapidfuzz import fuzz

from agent.language.words import spoken


class _Line(NamedTuple):
    text: str
    start: float
    seconds: float


class Script:
    def __init__(self) -> None:
        self._lines: list[_Line] = []

    @property
    def began(self) -> float:
        return self._lines[0].start if self._lines else math.inf

    def add(self, text: str, start: float, seconds: float) -> None:
        self._lines.append(_Line(text, start, seconds))

    def heard_by(self, now: float) -> str:
        """A line that was cut short keeps its share of words."""
        words: list[str] = []
        for text, start, seconds in self._lines:
            share = min((now - start) / seconds, 1) if seconds else 1
            words += text.split()[: round(len(text.split()) * share)]
        return " ".join(words)

    def is_echoed_by(self, text: str) -> bool:
        """Whether `text` is several words of what was being said."""
        heard, said = spoken(text), spoken(" ".join(line.text for line in self._lines))
        return " " in heard and len(heard) <= len(said) and fuzz.partial_ratio(heard, said) > 80
