"""Puts spoken numbers into digits, so that a reader needs to know only one spelling."""

import re
import unicodedata
from functools import lru_cache

from text_to_num import alpha2digit

_SCALES = {"hundred": 10**2, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_BEFORE = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"['\u2018\u2019\u201c\u201d\u0300-\u036f]", ""),
        (r"[\u2212\u2013]", "-"),
        (r"\u2044", "/"),
        (r"(?<=\d),(?=\d{3}(?!\d))", ""),
        (rf"\ba (?={'|'.join(_SCALES)})", "one "),
        (r"\b(?:oh|o) (?=one|two|three|four|five|six|seven|eight|nine)", "zero "),
    )
]


@lru_cache(maxsize=2048)
def figures(text: str) -> str:
    """Reads "A hundred and five, at Seven oh five" as "105, at 7 05"."""
    text = re.sub(r"(?=[¼-¾⅐-⅞])", " ", text).replace("²", "^2").replace("³", "^3")
    text = unicodedata.normalize("NFKD", text).casefold()
    for pattern, replacement in _BEFORE:
        text = pattern.sub(replacement, text)
    text = re.sub(rf"(\d{{1,15}}(?:\.\d+)?) ({'|'.join(_SCALES)})\b", _scaled, text)
    text = re.sub(r"(?<![\d.] )\bpoint (?=\d)", "0.", alpha2digit(text, "en", 0))
    return " ".join(text.split())


def _scaled(found: re.Match[str]) -> str:
    return f"{float(found[1]) * _SCALES[found[2]]:.0f}"
