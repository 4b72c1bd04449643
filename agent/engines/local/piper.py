"""Speech by Piper."""

import json
from pathlib import Path

import numpy as np
from piper import PiperConfig, PiperVoice, SynthesisConfig

from agent.audio import Samples
from agent.audio.files import to_samples
from agent.engines.local.onnx import open_session

_STYLE = SynthesisConfig(volume=0.9)


class Piper:
    def __init__(self, folder: Path, threads: int) -> None:
        config = PiperConfig.from_dict(json.loads((folder / "voice.json").read_bytes()))
        self._voice = PiperVoice(open_session(folder / "voice.onnx", threads), config)
        self.synthesize("Ready.")  # the first run is slow, and nobody is waiting yet

    def synthesize(self, text: str) -> Samples:
        chunks = [chunk.audio_float_array for chunk in self._voice.synthesize(text, _STYLE)]
        return to_samples(np.concatenate([np.zeros(1, np.float32), *chunks]))

    def close(self) -> None:
        pass
