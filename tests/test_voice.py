"""Piper, a piece at a time."""

import numpy as np
import pytest

from agent import paths
from agent.audio import OUTPUT_RATE
from agent.engines.local import piper
from agent.models.library import Library

CLAUSE = "5 miles is about 8.047 kilometers. That is a long way to walk"


@pytest.fixture(scope="module")
def voice():
    built = piper.Piper(Library(paths.models()).fetch("piper-ljspeech"), 2)
    built._encoder.config.noise_scale = built._encoder.config.noise_w_scale = 0
    return built


def sound(voice, text):
    return np.concatenate(list(voice.synthesize(text).pieces)).astype(int)


def test_pieces_join_into_what_one_pass_gives(voice, monkeypatch):
    monkeypatch.setattr(piper, "_USUAL_PEAK", 1.0)  # so that the gain stays as it is
    joined = sound(voice, CLAUSE)
    monkeypatch.setattr(piper, "_PIECE", 10_000)
    assert np.abs(joined - sound(voice, CLAUSE)).max() <= 1
    assert len(joined) == round(voice.synthesize(CLAUSE).seconds * OUTPUT_RATE)


@pytest.mark.parametrize("text", [CLAUSE, "Yes.", "Stop! Watch out! Fire!"])
def test_it_is_loud_and_never_clips(voice, text):
    assert 15_000 < np.abs(sound(voice, text)).max() < 32_000


@pytest.mark.parametrize(("allowed", "at_once"), [(60, False), (0, True)])
def test_only_a_machine_that_keeps_up_starts_early(voice, monkeypatch, allowed, at_once):
    made, convert = [], piper.to_samples
    monkeypatch.setattr(piper, "to_samples", lambda wave: made.append(wave) or convert(wave))
    monkeypatch.setattr(piper, "_KEEPS_UP", allowed)
    speech = voice.synthesize(CLAUSE)
    before = len(made)
    assert len(list(speech.pieces)) > 5 and before == (len(made) if at_once else 1)


def test_nothing_to_say_is_no_sound(voice):
    assert list(voice.synthesize("").pieces) == []
