"""Finds text that looks like a password, a key or a card number."""

import re
from collections.abc import Iterator
from typing import Any

HIDDEN = "(hidden)"
NOT_KEPT = "I don't keep passwords, keys or card numbers."

_NAMED = r"pass ?(?:word|code|phrase)|passwd|pwd|(?:api|access|secret|private)[ _-]?(?:key|token)"
_LINK = r"(?: (?:for|of|to|on|at)(?: [\w'.@-]+){1,4}?)?(?:['\u2019]s| is| was|[\"']? ?[:=])[,:]? ?"
# What a manual goes on to say: "the password is required".
_PROSE = r"(?:an?|the|not|your|also|used|required|needed|stored|set|kept|hidden)\s|\(hidden\)"
_PATTERNS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        # A spoken password has spaces in it, so it runs to the end of the sentence.
        rf"(?<![a-z/])(?:{_NAMED})(?>{_LINK})(?!{_PROSE})(\S[^\n]*?)(?=\n|[.!?](?!\S)|\Z)",
        rf"\bpin(?: (?:number|code))?(?:{_LINK}| )(\d(?:[ ,-]*\d){{2,99}})",
        r"(?:secret|token)[\"']? ?= ?(\S+)",
        r"\bbearer ([\w.~+/=-]{16,})",
        r"://[^\s:/@]+:([^\s/@]+)@",
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY-----.*?(?:-----END [A-Z ]*-----|\Z))",
        r"\b((?:sk|pk|rk|ghp|gho|ghs|github_pat|glpat|xox[abprs]|hf)[-_][\w-]{16,})",
        r"\b((?-i:AKIA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w.-]+))",
    )
]
_TOKEN = re.compile(r"[A-Za-z0-9+/]{24,}=*")
_CARD = re.compile(r"(?<![\d.])[2-6](?:[ -]?\d){14,15}(?!\d)")


def redact(text: str, start: int = 0) -> str:
    """`text[start:]` with its secrets hidden. What comes before it may show that it has one."""
    parts, position = list[str](), start
    for begin, end in sorted(_secrets(text)):
        if end > position:
            parts += [text[position:begin], HIDDEN] if begin >= position or not parts else []
            position = end
    return "".join([*parts, text[position:]])


def redact_within(value: Any) -> Any:
    """For a string, or a dictionary of values that may be."""
    if isinstance(value, dict):
        return {key: redact_within(each) for key, each in value.items()}
    return redact(value) if isinstance(value, str) else value


def _secrets(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _PATTERNS:
        yield from (found.span(1) for found in pattern.finditer(text))
    for found in _TOKEN.finditer(text):
        if len(re.findall(r"\d[A-Za-z]", found[0])) >= 2:  # as words and paths seldom have
            yield found.span()
    yield from (found.span() for found in _CARD.finditer(text) if _passes_luhn(found[0]))


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(re.findall(r"\d", number))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * each, 10)) for each in digits[1::2])) % 10 == 0
