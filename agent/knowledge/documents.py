"""The owner's folder of documents, kept indexed in the background."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from agent.errors import DeskvoiceError
from agent.files import find_files
from agent.health import Health, describe
from agent.knowledge.passages import SUFFIXES, Passage, read_passages
from agent.language.meaning import TextModels
from agent.priority import run_last
from agent.store import is_damage

if TYPE_CHECKING:
    from agent.knowledge.index import Hit, Index

FILE_NAME = "documents.db"
MAX_PASSAGES = 50_000
_CANDIDATES, _HITS = 11, 3  # from the index, and after the reranker has read those
_FIRST_OPINION = 6.0  # the weight of the index's score beside the reranker's log-odds
_CLOSE = 0.7  # by the index
_RELEVANT, _PLAINLY_RELEVANT = -4.0, 3.0  # by the reranker

T = TypeVar("T")


class Documents:
    def __init__(
        self, folder: Path, index_file: Path | None, models: TextModels, health: Health
    ) -> None:
        self.folder = folder
        self.patience: float | None = None  # seconds that a question waits for the index
        self._index_file = index_file
        self._models = models
        self._health = health
        self._index: Index | None = None
        self._reader: threading.Thread | None = None
        self._stopping = False
        self._lock = threading.RLock()
        self._search = lru_cache(maxsize=128)(self._look_up)

    @property
    def reading(self) -> bool:
        return self._reader is not None and self._reader.is_alive()

    def search(self, question: str) -> list["Hit"]:
        """The best few passages that bear on it, after a look for files that have changed."""
        self.refresh().join(self.patience)
        hits = self._search(question) if self.folder.is_dir() else []
        return [hit for hit in hits if hit.score >= _RELEVANT]

    def can_answer(self, question: str) -> bool:
        """Only if that is plain. Every open question comes here first, so most leave early."""
        if self.patience is None and self._index_file:  # no service is keeping it up to date
            self.refresh().join()
        near = self._near(question) if self.folder.is_dir() else []
        if not near or near[0].score < _CLOSE:
            return False
        return any(hit.score >= _PLAINLY_RELEVANT for hit in self._search(question))

    def refresh(self) -> threading.Thread:
        with self._lock:
            if self._reader is None or not self.reading:
                self._reader = threading.Thread(target=self._read, name="documents", daemon=True)
                self._reader.start()
            return self._reader

    def summary(self) -> tuple[int, int, list[str]]:
        """How many files and passages there are, and why any file could not be read."""
        files = self._opened().files()
        return len(files), len(self._opened()), [why for _, why in files.values() if why]

    def erase(self) -> None:
        """The files stay, and are read again at the next question about them."""
        self.close()
        self._drop_index(for_good=True)

    def close(self) -> None:
        self._stopping = True
        if self._reader:
            self._reader.join()
        self._stopping = False
        self._drop_index(for_good=False)

    def _drop_index(self, *, for_good: bool) -> None:
        with self._lock:
            if self._index is not None:
                self._index.close()
            self._index = None
            self._search.cache_clear()
            if for_good and self._index_file:
                self._index_file.unlink(missing_ok=True)

    def _mending(self, use: Callable[[], T], then: Callable[[], object] = lambda: None) -> T:
        """A damaged index is made afresh, as it holds nothing that the documents do not."""
        try:
            return use()
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
        self._drop_index(for_good=True)
        then()
        return use()

    def _opened(self) -> "Index":
        from agent.knowledge.index import Index

        with self._lock:
            if self._index is None:
                self._index = Index(self._index_file)
            return self._index

    def _near(self, question: str) -> list["Hit"]:
        [vector] = self._models.embed([question])
        return self._mending(
            lambda: self._opened().search(question, vector, _CANDIDATES),
            then=lambda: self.refresh().join(self.patience),
        )

    def _look_up(self, question: str) -> list["Hit"]:
        if not (hits := self._near(question)):
            return []
        odds = self._models.rerank(question, [_titled(hit.path, hit.passage) for hit in hits])
        scores = [each + _FIRST_OPINION * hit.score for hit, each in zip(hits, odds, strict=True)]
        best = sorted(zip(scores, odds, hits, strict=True), key=lambda each: -each[0])[:_HITS]
        return [hit._replace(score=each) for _, each, hit in best]

    def _read(self) -> None:
        if not (self.folder.is_dir() or (self._index_file and self._index_file.exists())):
            return
        run_last()
        try:
            self._mending(self._read_changes)
            troubles = self.summary()[2]
        except Exception as error:
            self._health.report("documents", describe(error))
            return
        # Their names stay out of the journal.
        remedy = f"{len(troubles)} cannot be read; see `deskvoice documents`"
        self._health.report("documents", remedy if troubles else None)

    def _read_changes(self) -> None:
        index, present = self._opened(), dict(self._stamps())
        known = index.files()
        for name in known.keys() - present.keys():
            index.remove(name)
            self._search.cache_clear()
        for name, stamp in present.items():
            if not self._stopping and known.get(name, ("", None))[0] != stamp:
                self._read_file(index, name, stamp)

    def _read_file(self, index: "Index", name: str, stamp: str) -> None:
        passages: list[Passage] = []
        trouble = None
        if name.lower().endswith(".pdf"):  # if it crashes the native reader, it does so only once
            index.put(name, stamp, [], f"{self.folder / name}: reading it failed; save it again")
        try:
            passages = list(islice(read_passages(self.folder / name), MAX_PASSAGES + 1))
        except (DeskvoiceError, OSError) as error:
            trouble = str(error)
        index.remove(name)
        if len(index) + len(passages) > MAX_PASSAGES:
            passages, stamp = [], ""  # so that it is tried again
            trouble = f"{self.folder / name}: past the limit of {MAX_PASSAGES:,} passages in all"
        rows = []
        for passage in passages:
            if self._stopping:
                return
            rows.append((passage, self._models.embed([_titled(name, passage)])[0]))
        index.put(name, stamp, rows, trouble)
        self._search.cache_clear()

    def _stamps(self) -> Iterator[tuple[str, str]]:
        for path in find_files(self.folder, SUFFIXES):
            if str(path).isprintable() and path.is_file():
                facts = path.stat()
                stamp = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ctime_ns}"
                yield str(path.relative_to(self.folder)), stamp


def _titled(path: str, passage: Passage) -> str:
    return f"{passage.heading or Path(path).stem}: {passage.text}"
