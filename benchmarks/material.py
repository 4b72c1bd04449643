"""The audio that is measured on: a corpus folder, what rooms do to it, and synthesised speech."""

import json
import random
from functools import cache
from typing import NamedTuple

import numpy as np

from agent.audio import RATE
from agent.audio.files import read_frames, to_samples
from agent.models.catalog import names
from tests.support import plain_speech

NOISES = ("kitchen", "cafe")
SNRS = range(6, 25, 3)


class Order(NamedTuple):
    audio: str
    intent: str
    slots: dict
    speech_end: float


class Corpus:
    def __init__(self, folder):
        self.folder = folder
        self.context = folder / "coffee/context.yaml"
        self.compiled = folder / "coffee/rhino-1.6-linux.rhn"
        labels = (folder / "coffee/labels.jsonl").read_text().splitlines()
        self.orders = [Order(**json.loads(line)) for line in labels]
        self.background = sorted(folder.glob("background/*"))

    def order(self, index, snr=None):
        """In noise, the kitchen and the cafe take turns."""
        audio = read(self.folder / "coffee" / self.orders[index].audio)
        return audio if snr is None else self.in_noise(audio, snr, seed=index + snr // 3)

    def noise(self, name):
        return _kept(next(self.folder.glob(f"noise/{name}.*")))

    def in_noise(self, audio, snr, seed):
        return mix(audio, self.noise(NOISES[seed % 2]), snr, seed)

    def talk(self, index):
        return _kept(self.background[index % len(self.background)])

    def files(self, folder):
        return sorted((self.folder / folder).iterdir())


def read(path):
    return np.concatenate(list(read_frames(path)))


_kept = cache(read)


def mix(speech, noise, snr, seed):
    """As Picovoice does: by the loudest 2048 samples of each."""
    noise = np.resize(noise, max(len(noise), len(speech) + 1))
    start = np.random.default_rng([seed, snr]).integers(len(noise) - len(speech))
    speech, noise = speech.astype(float), noise[start : start + len(speech)].astype(float)
    return normalised(
        speech + noise * np.sqrt(_loudest(speech) / _loudest(noise) / 10 ** (snr / 10))
    )


def normalised(wave):
    return to_samples(0.5 * wave / np.abs(wave).max())


def reverberant(audio, seed, decay=0.6):
    """A tail of noise that falls 60 dB in `decay` seconds, as strong as the direct sound."""
    time = np.arange(round(decay * RATE)) / RATE
    response = np.random.default_rng(seed).normal(size=len(time)) * 10 ** (-3 * time / decay)
    response /= np.linalg.norm(response)
    response[0] = 1
    size = len(audio) + len(response)
    return normalised(np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(response, size), size))


def speak(text, seed):
    """In one of Piper's voices, the same each time."""
    return np.pad(plain_speech(text, names("voice")[seed % len(names("voice"))]), RATE // 4)


def speech_end(audio):
    """For synthesised speech, whose pauses are silent."""
    return np.flatnonzero(np.abs(audio) > 300)[-1] / RATE


def sentence(grammar, seed):
    chooser = random.Random(seed)
    # With no sensors, say, some expressions have no sentences.
    rules = [
        rule
        for rule in grammar.rules
        if all(option.lexicon.children for each in rule.elements for option in each.options)
    ]
    return " ".join(
        chooser.choice(list(chooser.choice(element.options).lexicon.entries()))[0]
        for element in chooser.choice(rules).elements
        if not element.optional or chooser.random() < 0.7
    )


def _loudest(wave):
    return (wave[: len(wave) // 2048 * 2048].reshape(-1, 2048) ** 2).sum(axis=1).max() + 1
