"""Reads a text, Markdown or PDF file as short passages, each under its heading."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from agent.errors import DeskvoiceError
from agent.files import read_text
from agent.language.secrets import redact

SUFFIXES = (".txt", ".text", ".md", ".markdown", ".pdf")
MAX_TEXT_BYTES = 10_000_000
MAX_PDF_BYTES = 100_000_000
_WORDS = 90  # in a passage, at most: the LLM must read three before it can speak

_NUMBERED = r"(?:\d+|[A-Z])(?:\.\d+){1,8}\.? *([^\W\d](?s:.{1,160}?)[^.,:\d])"
_UNDERLINED = r"(?:[\d.]+ )?(.+)\n(?:={3,}|-{3,}|~{3,}|\*{3,}|\^{3,})"
_HASHED = r"#{1,6} (.{1,300}?)[ #]{0,20}"
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_RULE = re.compile(r"[|*•#]+|[-+=|:_]{3,}")
_CONTENTS = re.compile(r"(?:\. ?){8}\d+$|(?:\n(?:\d+\.){2,} .*(?:\n\D.*)?){3}", re.MULTILINE)


class Passage(NamedTuple):
    heading: str
    text: str
    page: int | None


def read_passages(path: Path) -> Iterator[Passage]:
    kind = path.suffix.lower()
    # A line that is a heading by itself. A PDF has no blank lines to show its paragraphs.
    line = {".pdf": _NUMBERED, ".md": _HASHED, ".markdown": _HASHED}.get(kind, "(?!)")
    title = re.compile(f"{line}|{_UNDERLINED}|{_NUMBERED}")
    pages = _read_pdf(path) if kind == ".pdf" else [(None, read_text(path, MAX_TEXT_BYTES))]
    heading = ""
    for page, text in pages:
        words: list[str] = []
        for paragraph in _paragraphs(redact(text), re.compile(line)):
            found = title.fullmatch(paragraph)
            for piece in [[]] if found else _pieces(paragraph):
                if words and (found or len(words) + len(piece) > _WORDS):
                    yield Passage(heading, " ".join(words), page)
                    words = []
                words += piece
            if found:
                heading = " ".join(found[found.lastindex or 0][:200].split())
        if words:
            yield Passage(heading, " ".join(words), page)


def _read_pdf(path: Path) -> list[tuple[int | None, str]]:
    import pypdfium2

    if path.stat().st_size > MAX_PDF_BYTES:
        raise DeskvoiceError(f"{path}: larger than the limit of {MAX_PDF_BYTES:,} bytes")
    try:
        with closing(pypdfium2.PdfDocument(path)) as pdf:
            pages, length = [], 0
            for page in pdf:
                with closing(page):
                    pages.append(page.get_textpage().get_text_range())
                if (length := length + len(pages[-1])) > MAX_TEXT_BYTES:
                    raise DeskvoiceError(f"{path}: has over {MAX_TEXT_BYTES:,} characters of text")
    except pypdfium2.PdfiumError:
        raise DeskvoiceError(f"{path}: damaged, or locked with a password") from None
    if not any(map(str.strip, pages)):
        raise DeskvoiceError(f"{path}: has no text; a scan must go through OCR first")
    return list(enumerate(_without_running_heads(pages), 1))


def _without_running_heads(pages: list[str]) -> Iterator[str]:
    """A first or last line that other pages have too, but for its numbers."""
    lines = [page.replace("\ufffe", "").splitlines() for page in pages]
    seen = Counter(_unnumbered(line) for page in lines for line in {*page[:1], *page[-1:]})
    for page in lines:
        edges = {*page[:1], *page[-1:]} if len(page) > 2 else ()
        yield "\n".join(line for line in page if line not in edges or seen[_unnumbered(line)] < 3)


def _unnumbered(line: str) -> str:
    return re.sub(r"\d+", "", line)


def _paragraphs(text: str, heading: re.Pattern[str]) -> Iterator[str]:
    lines = (" ".join(line.split()) for line in text.splitlines())
    spaced = "\n".join(f"\n{line}\n" if heading.fullmatch(line) else line for line in lines)
    return (paragraph.strip() for paragraph in spaced.split("\n\n"))


def _pieces(paragraph: str) -> Iterator[list[str]]:
    """The paragraph if it fits in a passage, else its sentences."""
    if _CONTENTS.search(paragraph[:2000]):
        return
    for part in [paragraph] if len(paragraph.split()) <= _WORDS else _SENTENCE_END.split(paragraph):
        words = [word[:100] for word in part.split() if not _RULE.fullmatch(word)]
        yield from (words[start : start + _WORDS] for start in range(0, len(words), _WORDS))
