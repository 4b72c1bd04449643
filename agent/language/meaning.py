"""What the small text models offer: sentences as vectors, and passages as answers."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Vectors: TypeAlias = "NDArray[np.float32]"
Embed: TypeAlias = Callable[[Sequence[str]], Vectors]


class TextModels(Protocol):
    def embed(self, texts: Sequence[str]) -> Vectors:
        """A unit vector for each text."""

    def rerank(self, question: str, passages: Sequence[str]) -> list[float]:
        """The log-odds that each passage answers the question."""
