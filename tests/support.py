"""Speech, commands and events, as the tests need them."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
import soundfile
import soxr
from onnxruntime import InferenceSession
from piper import PiperVoice, SynthesisConfig

from agent import paths
from agent.audio import OUTPUT_RATE, RATE
from agent.audio.files import in_frames, to_samples
from agent.models.library import Library
from agent.replay import Replay
from agent.runtime.keyboard import Keyboard

DESKVOICE = [sys.executable, "-m", "agent"]
NOON = datetime(2027, 3, 1, 12, tzinfo=UTC).timestamp()
SETTINGS = """
board = "generic"
timezone = "Europe/Helsinki"
[devices."desk lamp"]
pin = 23
harmless = true
[devices.heater]
pin = 24
active_low = true
"""
BUTTON, LED, MUTE = 17, 27, 22
WIRED = f"{SETTINGS}\n[pins]\nbutton = {BUTTON}\nled = {LED}\nmute = {MUTE}\n"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


def answers(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def need(*programs):
    if missing := [name for name in programs if not shutil.which(name)]:
        unavailable(f"needs {', '.join(missing)}")


def unavailable(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@cache
def _voice(name):
    """Its two halves, joined again."""
    folder = Library(paths.models()).fetch(name)
    voice = PiperVoice.load(folder / "encoder.onnx", folder / "voice.json")
    encoder, decoder = voice.session, InferenceSession(folder / "decoder.onnx")
    [frames] = decoder.get_inputs()
    voice.session = SimpleNamespace(
        run=lambda *inputs: decoder.run(None, {frames.name: encoder.run(*inputs)[0]})
    )
    return voice


def plain_speech(text, voice="piper-ljspeech"):
    """The same every time."""
    style = SynthesisConfig(noise_scale=0, noise_w_scale=0, volume=0.5)
    chunks = [chunk.audio_float_array for chunk in _voice(voice).synthesize(text, style)]
    return to_samples(soxr.resample(np.concatenate(chunks), OUTPUT_RATE, RATE))


@cache
def speech(text):
    """With no silence at either end."""
    audio = plain_speech(text)
    loud = np.flatnonzero(np.abs(audio) > 150)
    return audio[loud[0] : loud[-1]]


def recording(*parts):
    """Text is spoken, a number is that many seconds of quiet, and audio stays as it is."""

    def render(part):
        if isinstance(part, float | int):
            return np.zeros(round(part * RATE), np.int16)
        return speech(part) if isinstance(part, str) else part

    audio = np.concatenate([render(part) for part in parts])
    return to_samples(audio / 32768 + np.random.default_rng(0).normal(0, 3e-4, len(audio)))


def save(path, *parts):
    soundfile.write(path, recording(*parts), RATE)
    return path


class Events(list):
    def of(self, kind):
        return [event for event in self if event["event"] == kind]

    def one(self, kind):
        [event] = self.of(kind)
        return event

    @property
    def calls(self):
        return [(event["handler"], event["args"]) for event in self.of("call")]

    @property
    def said(self):
        return " ".join(event["text"] for event in self.of("say"))

    @property
    def outcomes(self):
        return [event["outcome"] for event in self.of("done")]


def replay(kit, *parts, **options):
    events = Events()
    Replay(kit, events.append, **options).play("test", in_frames([recording(*parts)]))
    return events


def run(*arguments, prefix=(), **options):
    """The real command. With --json, `.events` has its output."""
    command = [*prefix, *DESKVOICE, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    if "--json" in arguments:
        done.events = Events(map(json.loads, done.stdout.splitlines()))
    return done


def assert_refused(done, *mentions):
    """One clear line, and a failing exit."""
    assert done.returncode not in (0, None)
    assert done.stderr.count("\n") == 1, done.stderr
    for mention in mentions:
        assert str(mention) in done.stderr


def until(condition, timeout=30):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


class Desk:
    def __init__(self, device):
        self.device, self.world = device, device.world
        self._keyboard = Keyboard(device.runtime)

    def ask(self, *lines, dry_run=False):
        return Events(e for line in lines for e in self._keyboard.ask(line, "test", False, dry_run))

    def pin(self, number):
        return self.device.pins.factory.pin(number)
