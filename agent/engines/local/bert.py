"""A small BERT, which either embeds sentences or scores passages. Any thread may use it."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, Truncation

from agent.engines.local.onnx import open_session
from agent.language.meaning import Vectors

_MAX_TOKENS = 160  # in each text


class Bert:
    def __init__(self, folder: Path, threads: int) -> None:
        tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
        tokenizer.padding, tokenizer.truncation = None, Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._words = np.load(folder / "words.npy", mmap_mode="r")
        self._session = open_session(folder / "model.onnx", threads=1)
        self._threads = threads

    def embed(self, texts: Sequence[str]) -> Vectors:
        vectors = np.array([self._run(self._tokens(text), []).mean(axis=0) for text in texts])
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True))

    def rerank(self, question: str, passages: Sequence[str]) -> list[float]:
        """A passage to each thread, since the matrices are too small to share out well."""
        asked = self._tokens(question)
        offered = [self._tokens(passage)[1:] for passage in passages]
        with ThreadPoolExecutor(self._threads) as pool:
            return list(pool.map(lambda tokens: self._run(asked, tokens).item(), offered))

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def _run(self, first: list[int], second: list[int]) -> Vectors:
        positions = np.arange(len(first) + len(second))
        inputs = {
            "words": self._words[first + second].astype(np.float32),
            "position": positions,
            "token_type": (positions >= len(first)).astype(np.int64),
        }
        result: Vectors = self._session.run(None, inputs)[0]
        return result
