"""Talking over the device: in simulated rooms, on a real echo, and on a real sound server."""

import random
import subprocess
import threading
import time
from contextlib import closing, contextmanager
from unittest.mock import patch

import numpy as np

from agent.audio import FRAME, FRAME_SECONDS, RATE
from agent.audio.echo import EchoFilter
from agent.audio.files import in_frames
from agent.audio.vad import SpeechDetector
from agent.replay import Replay
from agent.runtime import events as on
from agent.runtime.talk import TalkTracker
from agent.service.appliance import running
from benchmarks import material
from benchmarks.harness import corpus, in_parallel, kit, milliseconds, mock_hardware, share
from benchmarks.room import Acoustics, Room

ROOMS = {
    "echo 20 dB down": Acoustics(gain=-20),
    "echo 10 dB down": Acoustics(),
    "echo at 0 dB": Acoustics(gain=0, delay=0.06),
    "a ringing room": Acoustics(gain=-5, delay=0.2, decay=0.8),
    "an overdriven speaker": Acoustics(gain=-5, overdrive=2),
}
REPLIES = (
    "The sky looks blue because the air scatters short waves of light far more than long ones, "
    "and so blue light reaches your eyes from every part of the sky at once.",
    "Jarvis is my name. Pandas eat bamboo for most of the day, though now and then they take eggs, "
    "small animals, or fruit. Say Jarvis, if you would like to hear more.",
    "Jane Austen wrote six novels. The best known is Pride and Prejudice, which came out in 1813, "
    "and which has been filmed and staged again and again ever since.",
)


@contextmanager
def _replying(engine, reply):
    with patch.object(engine.engines.language_model, "answer", lambda _, take: take(reply)):
        yield


def _order(c, index):
    """From its first sound, and about as loud as the question."""
    audio = material.normalised(c.order(index) / 1.0)
    return audio[np.argmax(np.abs(audio) > 1200) - RATE // 50 :]


def room_job(folder, name, index, interrupted):
    """The delay if it stopped, and whether the order was then understood."""
    c, engine = corpus(folder), kit(corpus(folder).context)
    room, events, began = Room(ROOMS[name], 13, index), [], []
    room.add(material.speak("Why is the sky blue?", index), 0)

    def show(event):
        events.append(event)
        if event["event"] == "say" and interrupted and not began:
            began.append(event["t"] + random.Random(index).uniform(1, 4))
            room.add(_order(c, index), began[0])

    with _replying(engine, REPLIES[index % len(REPLIES)]):
        Replay(engine, show, button=True, speaker=room.speaker).play("", room.frames())
    done = next(event for event in events if event["event"] == "done")
    meant = c.orders[index].intent, c.orders[index].slots
    right = any((e["intent"], e["slots"]) == meant for e in events if e["event"] == "intent")
    return done["t"] - sum(began) if done["outcome"] == "cancelled" else None, right


def barge_in(folder, count=20):
    rows = []
    for name in ROOMS:
        jobs = [(folder, name, i, talk) for talk in (False, True) for i in range(count)]
        results = in_parallel(room_job, jobs)
        false = sum(delay is not None for delay, _ in results[:count])
        delays = [delay for delay, _ in results[count:] if delay is not None]
        right = sum(right for _, right in results[count:])
        cell = f"{len(delays)} of {count} noticed, in {milliseconds(delays)}; {right} understood"
        rows.append([f"Barge-in, {name}", f"{cell}; {false} of {count} replies cut by echo", ""])
    return {"rows": [*rows, _real_echo(folder)]}


def _real_echo(folder):
    played, heard = (
        material.read(folder / f"echo/{n}.flac") for n in ("loudspeaker", "microphone")
    )
    echo, detector, talk, stops, left = EchoFilter(), SpeechDetector(), TalkTracker(), 0, []
    for frame, sound in zip(in_frames([heard]), in_frames([played]), strict=False):
        cleaned, is_echo = echo.process(frame, sound)
        speech = detector.is_speech(cleaned) and not is_echo
        stops += on.Interjected() in talk.add(cleaned, speech, playing=True)
        left.append(cleaned)
    removed = 10 * np.log10(heard.var() / np.concatenate(left).var())
    return ["A recorded echo", f"{removed:.0f} dB removed; {stops} interruptions", ""]


class Meter:
    """When the sound server last passed on any loud sound from a sink, and first did."""

    def __init__(self, sink):
        self.first = self.last = None
        raw = "--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=5"
        command = ["pacat", "--record", f"--device={sink}.monitor", *raw]
        self._process = subprocess.Popen(command, stdout=subprocess.PIPE, bufsize=0)
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        while chunk := self._process.stdout.read(2 * FRAME):
            if np.abs(np.frombuffer(chunk, np.int16)).max() > 20:
                self.last = time.monotonic()
                self.first = self.first or self.last

    def close(self):
        self._process.kill()


def live_barge_in(folder, count=12):
    """Through pvrecorder, pvspeaker and PulseAudio, which loops the speaker into the room."""
    c, engine, delays, false = corpus(folder), kit(), {"button": [], "speech": []}, 0
    with mock_hardware() as sound:
        sound.echo(delay=0.12, gain=-10)
        events = []
        with (
            closing(Meter("speaker")) as speaker,
            running(engine, events.append) as appliance,
            _replying(engine, REPLIES[0]),
        ):
            for index in range(2 * count):
                _wait(lambda: appliance.runtime.machine.state == "idle")
                events.clear()
                appliance.runtime.tap()
                sound.say(0.2, material.speak("Why is the sky blue?", index))
                _wait(lambda: any(event["event"] == "say" for event in events))
                time.sleep(random.Random(index).uniform(1, 3))
                false += any(event["event"] == "done" for event in events)
                if index % 2:
                    start = time.monotonic()
                    with patch.object(appliance.runtime._parts.mouth, "tone"):
                        appliance.runtime.tap()
                        time.sleep(1)
                    delays["button"].append(speaker.last - start)
                else:
                    with closing(Meter("voice")) as voice:
                        order = np.pad(_order(c, index), (RATE // 4, 0))
                        with sound.playing(order, device="voice"):
                            _wait(lambda: voice.first)
                            time.sleep(min(1.5, len(order) / RATE - 0.4))
                            delays["speech"].append(speaker.last - voice.first)
                appliance.runtime.post(on.Mute(True))
                appliance.runtime.tap()
                appliance.runtime.post(on.Mute(False))
                time.sleep(1.5)
    rows = [
        [f"Sound server: from the {by} to silence", milliseconds(d), ""] for by, d in delays.items()
    ]
    return {"rows": [*rows, ["Sound server: replies cut by echo", share(false, 2 * count), ""]]}


def _wait(condition, timeout=20):
    deadline = time.monotonic() + timeout
    while not condition() and time.monotonic() < deadline:
        time.sleep(FRAME_SECONDS / 8)
