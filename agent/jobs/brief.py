"""What a job is asked to do."""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec

from agent.language.words import letters

Kind = Literal["quick edit", "investigation", "research"]

_CRITERIA = re.compile(
    r"[\s,.;:]+(?:and )?(?:(?:it['\u2019]?s|it is|you['\u2019]?re|you are) )?"
    r"(?:done|finished) +(?:when|once)[\s,]+",
    re.IGNORECASE,
)
_RUNTIME = re.compile(r"[\s,]+(?:using|with) (\w+(?: \w+)?)\W*$", re.IGNORECASE)
_LOOKING = re.compile(
    r"(?:investigate|find out|look (?:into|at)|figure out|explain|review|summari[sz]e|tell me|"
    r"check|why|what|where|how|which|who)\b",
    re.IGNORECASE,
)
_GIST_WORDS = 25


class Task(msgspec.Struct, frozen=True):
    kind: Kind
    text: str
    criteria: str = ""
    runtime: str = ""  # if not the repository's own

    @property
    def gist(self) -> str:
        def shortened(text: str) -> str:
            words = text.split()
            more = len(words) - _GIST_WORDS
            return " ".join(words[:_GIST_WORDS]) + f", and {more} more words" * (more > 0)

        return shortened(self.text) + f"; done when {shortened(self.criteria)}" * bool(
            self.criteria
        )

    @property
    def prompt(self) -> str:
        criteria = f"\n\nIt is done when: {self.criteria}" * bool(self.criteria)
        looking = "\n\nChange nothing. End with what you found." * (self.kind != "quick edit")
        return f"Task: {self.text}{criteria}{looking}\n"


def read_task(words: str, runtimes: Iterable[str]) -> Task:
    """Raises ValueError for words that are no brief."""
    text, *criteria = _CRITERIA.split(words, maxsplit=1)
    parts, runtime = [text, *criteria], ""
    known = {letters(name): name for name in runtimes}
    for index, part in enumerate(parts):
        if (named := _RUNTIME.search(part)) and letters(named[1]) in known:
            parts[index], runtime = part[: named.start()], known[letters(named[1])]
    text, criterion = (part.strip(" ,.;:") for part in [*parts, ""][:2])
    if len(text.split()) < 2 or re.match(r"(?:don.?t|do not|never)\b", text, re.IGNORECASE):
        raise ValueError("not a brief")
    looks: Kind = "investigation" if _LOOKING.match(text) else "quick edit"
    return Task(
        "research" if text.lower().startswith("research") else looks, text, criterion, runtime
    )
