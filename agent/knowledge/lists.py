"""The owner's named lists."""

from agent.language.words import spoken
from agent.orchestrator.handler import DeclinedError
from agent.store import Store

MAX_ITEMS = 20_000

Item = tuple[int, str]  # its id, and its text as it was given


class Lists:
    def __init__(self, store: Store) -> None:
        self._store = store

    def names(self) -> list[str]:
        return [name for (name,) in self._store.run("SELECT name FROM lists ORDER BY rowid")]

    def items(self, name: str) -> list[Item]:
        return self._store.run("SELECT id, text FROM items WHERE list = ? ORDER BY id", name)

    def matching(self, name: str, text: str) -> list[Item]:
        """The very item, or else those that have all its words."""
        rows = self._store.run("SELECT id, text, key FROM items WHERE list = ?", name)
        wanted = _key(text)
        loose = [row for row in rows if set(wanted.split()) <= set(row[2].split())]
        return [row[:2] for row in [row for row in loose if row[2] == wanted] or loose]

    def put(self, name: str, texts: list[str]) -> list[str]:
        """Makes the list if need be. Returns those that were not on it yet."""
        with self._store.transaction():
            if self._store.run("SELECT count(*) FROM items")[0][0] + len(texts) > MAX_ITEMS:
                raise DeclinedError(f"I can keep {MAX_ITEMS} items at most.")
            self._store.run("INSERT OR IGNORE INTO lists VALUES (?)", name)
            insert = "INSERT OR IGNORE INTO items VALUES (NULL, ?, ?, ?) RETURNING id"
            return [text for text in texts if self._store.run(insert, name, text, _key(text))]

    def rewrite(self, number: int, text: str) -> None:
        update = "UPDATE OR REPLACE items SET text = ?, key = ? WHERE id = ?"
        self._store.run(update, text, _key(text), number)

    def remove(self, number: int) -> None:
        self._store.run("DELETE FROM items WHERE id = ?", number)

    def delete(self, name: str) -> None:
        with self._store.transaction():
            self._store.run("DELETE FROM items WHERE list = ?", name)
            self._store.run("DELETE FROM lists WHERE name = ?", name)


def _key(text: str) -> str:
    words = [word.removesuffix("s") for word in spoken(text).split()]
    return " ".join(words[len(words) > 1 and words[0] in ("a", "an", "the") :]) or text
