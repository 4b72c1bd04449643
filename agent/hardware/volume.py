"""The volume, applied in software so that it works alike on every sound card."""

from agent.store import Store

_DEFAULT = 70


class Volume:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.level: int = store.preference("volume", _DEFAULT)  # percent

    def set(self, level: int) -> None:
        self._store.set_preference("volume", level)
        self.level = level

    def gain(self) -> float:
        """Squared, so that equal steps of the level sound about equal."""
        return (self.level / 100) ** 2
