"""Cuts streamed text into pieces that can be spoken as soon as they are whole."""

import re

from agent.language.secrets import redact

# The first piece decides how soon the answer starts, so it is short. Later ones are made while
# earlier ones play, and sound better whole.
_FIRST_WORDS, _LATER_WORDS = 8, 20

_PAUSE = re.compile(r"([.!?;:,\u2014][\"')*_\u201d]*)(?=\s)|\n")
_NOT_AN_END = re.compile(r"(?:\b(?:Mr|Mrs|Ms|Dr|Prof|St|Mt|vs|No|[A-Z]|e\.g|i\.e)|^\W*\d+)$")
_PHRASE_START = re.compile(
    r"\s(?=(?:and|but|or|because|which|that|when|where|while|with|by|to|in|for|from|as)\s)"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"^\s*(?:#+|[-*•>]|\d+\.)\s+", ""),
        (r"\[([^\]]*)\]\([^)]*\)", r"\1"),
        (r"\$(\d+(?:,\d{3})*)\.(\d\d)\b", r"\1 dollars \2"),
        (r"\$(\d+(?:[,.]\d+)*(?: [mb]illion)?)", r"\1 dollars"),
        (r"(?<![\w)])[-\u2212](?=\d)", "minus "),
        (r" ?°C\b", " degrees Celsius"),
        (r" ?°F\b", " degrees Fahrenheit"),
        (r" ?°", " degrees"),
        (r"(?<=\d) ?[*\u00d7] ?(?=\d)", " times "),
        (r"[*`]", ""),
        (r"[^\w\s.,;:!?'\"()%&+=/£€\u2018\u2019\u201c\u201d\u2013\u2014-]|_", " "),
        (r"\s+", " "),
    )
]


class ClauseCutter:
    def __init__(self) -> None:
        self._passed = self._pending = ""
        self._first = True

    def add(self, piece: str) -> list[str]:
        """The clauses that `piece` completes."""
        self._pending += piece
        clauses = []
        while cut := _find_cut(self._pending, self._first):
            # A clause may be secret only because of the one before: "the password is", "swordfish".
            start, self._passed = len(self._passed), self._passed + self._pending[:cut]
            self._pending = self._pending[cut:]
            if clause := speakable(redact(self._passed, start)):
                self._first = False
                clauses.append(clause)
        return clauses

    def finish(self) -> list[str]:
        return self.add("\n")


def speakable(text: str) -> str:
    """`text` without markup, and with signs as words; empty if it has nothing to say."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip() if re.search(r"\w", text) else ""


def _find_cut(text: str, first: bool) -> int:
    for pause in _PAUSE.finditer(text):
        before, mark = text[: pause.start()], (pause[1] or "\n")[0]
        if mark == "." and _NOT_AN_END.search(before):
            continue
        if mark not in ",:" or len(before.split()) >= (1 if first else 5):
            return pause.end()
    limit = _FIRST_WORDS if first else _LATER_WORDS
    for gap in _PHRASE_START.finditer(text):
        if len(text[: gap.start()].split()) >= limit // 2:
            return gap.end()
    return text.rfind(" ") + 1 if len(text.split()) > limit + 1 else 0
