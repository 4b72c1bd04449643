"""Runs the graphs that `convert` writes."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from agent.audio import Samples
from agent.engines.local.onnx import open_session
from agent.engines.local.whisper.mel import HOP, log_mel
from agent.engines.local.whisper.vocabulary import Vocabulary
from agent.models.catalog import WHISPER_HEAD_SIZE

_POSITIONS = 1500  # frames of 20 ms in the window
# Frames of padding: straight after the audio, spread over the rest, and at the window's end,
# which the model treats apart.
_NEAR, _FAR, _EDGE = 12, 32, 6

Tokens = tuple[int, ...]
Scores = NDArray[np.float32]


class Whisper:
    def __init__(self, folder: Path, threads: int) -> None:
        self.vocabulary = Vocabulary.load(folder / "tokens.json")
        self.encoder = open_session(folder / "encoder.onnx", threads)
        self.decoder = open_session(folder / "decoder.onnx", threads)
        self.embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        self._encoder_outputs = [output.name for output in self.encoder.get_outputs()]

    def encode(self, audio: Samples) -> dict[str, Scores]:
        """The decoder's inputs for `audio`, or for as much of its end as the window holds."""
        padding = _NEAR + _FAR + _EDGE
        mel = log_mel(audio[-(_POSITIONS - padding - 1) * 2 * HOP :], 2 * padding)
        count = mel.shape[1] // 2
        positions, bias = _layout(count)
        inputs = {"mel": mel[None, :, : 2 * count], "positions": positions, "audio_bias": bias}
        encoded = self.encoder.run(None, inputs)
        return dict(zip(self._encoder_outputs, encoded, strict=True), audio_bias=bias)

    def listen(self, audio: Samples) -> "Hearing":
        return Hearing(self, self.encode(audio))

    @cached_property
    def _silence(self) -> dict[str, Scores]:
        return self.encode(np.zeros(10 * HOP, np.int16))

    def imagine(self) -> "Hearing":
        """With nothing to hear, scores show only which words Whisper favours in any case."""
        return Hearing(self, self._silence)


def _layout(count: int) -> tuple[NDArray[np.int64], Scores]:
    """Where each of `count` frames sits in the 30 s window, and the log of how many it stands for.

    Whisper expects silence to fill its window, and repeats itself if the window is cut short.
    But that silence varies little, so a few frames spread over it will do, once attention counts
    each as often as the frames that it replaces.
    """
    dense = count - _FAR - _EDGE
    bounds = np.linspace(dense, _POSITIONS - _EDGE, _FAR + 1)
    middles = (bounds[:-1] + bounds[1:]) // 2
    positions = np.r_[0:dense, middles, _POSITIONS - _EDGE : _POSITIONS].astype(np.int64)
    bias = np.r_[np.zeros(dense), np.log(np.diff(bounds)), np.zeros(_EDGE)].astype(np.float32)
    return positions, bias


class Hearing:
    """One encoded stretch of audio, and the tree of token sequences tried on it so far."""

    def __init__(self, model: Whisper, audio: dict[str, Scores], prompt: Tokens = ()) -> None:
        """`prompt` is taken for what was said just before, and makes its words likelier."""
        self.vocabulary = vocabulary = model.vocabulary
        self._model = model
        self._audio = audio
        self._start = ((vocabulary.previous, *prompt) if prompt else ()) + vocabulary.start
        heads = len(audio["audio_keys0"])
        shapes = {"keys": (heads, WHISPER_HEAD_SIZE, 0), "values": (heads, 0, WHISPER_HEAD_SIZE)}
        self._cache = {
            f"past_{kind}{layer}": np.empty(shape, np.float32)
            for layer in range(len(audio) // 2)
            for kind, shape in shapes.items()
        }
        self._rows: dict[Tokens, list[int]] = {(): []}  # the cache rows that a sequence attends to
        self._scores: dict[Tokens, Scores] = {}

    def prompted(self, prompt: Tokens) -> "Hearing":
        return Hearing(self._model, self._audio, prompt)

    def next_scores(self, texts: Sequence[Tokens]) -> list[Scores]:
        """The log-probability of every token after each text, all in one pass of the decoder."""
        return self._scores_after([self._start + text for text in texts])

    def likelihoods(
        self, texts: Sequence[Tokens], lead: Tokens = (), *, more_may_follow: bool = False
    ) -> list[float]:
        """The log-probability that each text follows `lead`, and ends there."""
        self.next_scores([lead + text[:i] for text in texts for i in range(len(text) + 1)])
        totals = []
        for text in texts:
            *rows, last = self.next_scores([lead + text[:i] for i in range(len(text) + 1)])
            total = sum(float(row[token]) for row, token in zip(rows, text, strict=True))
            totals.append(total + self.ending(last, more_may_follow=more_may_follow))
        return totals

    def ending(self, scores: Scores, *, more_may_follow: bool) -> float:
        """The log-probability that the audio, or else only the word, has ended."""
        if more_may_follow:
            return float(np.log(np.exp(scores[self.vocabulary.word_ends]).sum() + 1e-30))
        return float(scores[self.vocabulary.end])

    def no_speech(self) -> float:
        """Whisper's probability that there is nothing to transcribe. Cheapest if asked first."""
        scores, _ = self._scores_after([self._start[:-1], self._start])
        return float(np.exp(scores[self.vocabulary.no_speech]))

    def _scores_after(self, sequences: list[Tokens]) -> list[Scores]:
        if new := [each for each in dict.fromkeys(sequences) if each not in self._scores]:
            self._scores.update(zip(new, self._run(new), strict=True))
        return [self._scores[each] for each in sequences]

    def _run(self, sequences: list[Tokens]) -> Scores:
        past = self._cache["past_values0"].shape[1]
        fresh: list[Tokens] = []
        wanted = []
        for sequence in sequences:
            known = len(sequence) - 1
            while sequence[:known] not in self._rows:
                known -= 1
            for length in range(known + 1, len(sequence) + 1):
                prefix = sequence[:length]
                self._rows[prefix] = [*self._rows[prefix[:-1]], past + len(fresh)]
                fresh.append(prefix)
            wanted.append(len(fresh) - 1)
        mask = np.full((len(fresh), past + len(fresh)), -np.inf, np.float32)
        for row, prefix in zip(mask, fresh, strict=True):
            row[self._rows[prefix]] = 0
        inputs = {
            "embeddings": self._model.embeddings[[p[-1] for p in fresh]].astype(np.float32),
            "positions": np.array([len(prefix) - 1 for prefix in fresh]),
            "mask": mask,
            "wanted": np.array(wanted),
        }
        scores: Scores
        *cache, scores = self._model.decoder.run(None, inputs | self._audio | self._cache)
        self._cache = dict(zip(self._cache, cache, strict=True))
        return scores
