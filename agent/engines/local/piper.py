"""Speech by Piper, half a second at a time."""

import itertools
import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from piper import PiperConfig, PiperVoice

from agent.audio import OUTPUT_RATE, Samples
from agent.audio.files import to_samples
from agent.engines import Speech
from agent.engines.local.onnx import open_session

_HOP = 256  # samples to a frame
_PIECE = 48  # frames
_REACH = 10  # frames that the decoder sees on each side; with those, pieces join exactly
_KEEPS_UP = 0.5 * _PIECE * _HOP / OUTPUT_RATE  # seconds to make a piece, with room to spare
_USUAL_PEAK, _VOLUME = 0.4, 0.9


class Piper:
    def __init__(self, folder: Path, threads: int) -> None:
        config = PiperConfig.from_dict(json.loads((folder / "voice.json").read_bytes()))
        self._encoder = PiperVoice(open_session(folder / "encoder.onnx", threads), config)
        self._decoder = open_session(folder / "decoder.onnx", threads)
        self.synthesize("Ready.")  # the first run is slow, and nobody is waiting yet

    def synthesize(self, text: str) -> Speech:
        encoder = self._encoder
        sentences = map(encoder.phonemes_to_ids, filter(None, encoder.phonemize(text)))
        if not (encoded := [np.asarray(encoder.phoneme_ids_to_audio(ids)) for ids in sentences]):
            return Speech(0, [])
        frames = np.concatenate(encoded, axis=1)
        pieces, start = self._decode(frames), time.monotonic()
        first = next(pieces)
        # A busy machine makes it all first, since a late start is better than a gap in a word.
        rest = pieces if time.monotonic() - start < _KEEPS_UP else list(pieces)
        return Speech(frames.shape[1] * _HOP / OUTPUT_RATE, itertools.chain([first], rest))

    def close(self) -> None:
        pass

    def _decode(self, frames: NDArray[np.float32]) -> Iterator[Samples]:
        """The gain eases down ahead of each new peak, which the reach gives warning of."""
        name, peak = self._decoder.get_inputs()[0].name, _USUAL_PEAK
        for start in range(0, frames.shape[1], _PIECE):
            before = min(start, _REACH)
            window = frames[None, :, start - before : start + _PIECE + _REACH]
            wave = self._decoder.run(None, {name: window})[0].ravel()[before * _HOP :]
            earlier, peak = peak, max(peak, np.abs(wave).max())
            piece = wave[: _PIECE * _HOP]
            peaks = np.interp(np.arange(len(piece)), (0, _HOP), (earlier, peak))
            yield to_samples(piece * _VOLUME / peaks)
