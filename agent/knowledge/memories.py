"""Facts that the owner has asked it to keep. Code writes and reads them; the LLM never does."""

from typing import NamedTuple

from agent.clock import Clock
from agent.knowledge.keywords import keywords
from agent.language.meaning import Embed
from agent.language.words import spoken
from agent.store import Store

MAX_MEMORIES = 5000
_STEM = 4  # letters, which is enough for "parked" to find "parking"
# A memory's score is its cosine with the question, plus this times the share of keywords it has.
_KEYWORD_WEIGHT = 0.5


class Memory(NamedTuple):
    id: int
    text: str
    score: float = 0.0


class Memories:
    def __init__(self, store: Store, clock: Clock, embed: Embed) -> None:
        self._store = store
        self._clock = clock
        self._embed = embed

    def __len__(self) -> int:
        return int(self._store.run("SELECT count(*) FROM memories")[0][0])

    def add(self, text: str) -> None:
        vector = self._embed([text]).tobytes()
        with self._store.transaction():
            self._store.run("DELETE FROM memories WHERE text = ? COLLATE NOCASE", text)
            self._store.run(
                "INSERT INTO memories VALUES (NULL, ?, ?, ?)", text, vector, self._now()
            )

    def rewrite(self, number: int, text: str) -> None:
        vector = self._embed([text]).tobytes()
        self._store.run(
            "UPDATE memories SET text = ?, vector = ? WHERE id = ?", text, vector, number
        )

    def remove(self, number: int) -> None:
        self._store.run("DELETE FROM memories WHERE id = ?", number)

    def newest(self, count: int) -> list[Memory]:
        rows = self._store.run("SELECT id, text FROM memories ORDER BY id DESC LIMIT ?", count)
        return [Memory(*row) for row in rows]

    def mention(self, memory: Memory) -> None:
        with self._store.transaction():
            self._store.run(
                "UPDATE memories SET mentioned = ? WHERE id = ?", self._now(), memory.id
            )

    def just_mentioned(self, within: float) -> list[Memory]:
        rows = self._store.run(
            "SELECT id, text FROM memories WHERE abs(mentioned - ?) < ?",
            self._clock.wall(),
            within,
        )
        return [Memory(*row) for row in rows]

    def search(self, question: str, least: float) -> list[Memory]:
        """Those that score at least so much, the best first."""
        if not (rows := self._store.run("SELECT id, text, vector FROM memories")):
            return []
        import numpy as np

        [asked], wanted = self._embed([question]), _stems(question)
        vectors = np.frombuffer(b"".join(row[2] for row in rows), np.float32)
        cosines = vectors.reshape(len(rows), -1) @ asked
        found = []
        for index in np.flatnonzero(cosines >= least - _KEYWORD_WEIGHT):
            number, text, _ = rows[index]
            share = len(wanted & _stems(text)) / max(len(wanted), 1)
            found.append(Memory(number, text, float(cosines[index]) + _KEYWORD_WEIGHT * share))
        return sorted((each for each in found if each.score >= least), key=lambda e: -e.score)

    def _now(self) -> float:
        """For a new mention. Only the latest is marked, so the order never hangs on the clock."""
        self._store.run("UPDATE memories SET mentioned = 0 WHERE mentioned")
        return self._clock.wall()


def _stems(text: str) -> set[str]:
    return {word.removesuffix("s")[:_STEM] for word in keywords(spoken(text))}
