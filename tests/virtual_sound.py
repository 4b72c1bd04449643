"""A private PulseAudio server, with a room that the tests speak into and a speaker they hear."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.support import need, recording, until

_RAW = ["--raw", "--format=s16le", "--rate=16000", "--channels=1", "--latency-msec=30"]


class SoundServer:
    def __init__(self):
        need("pulseaudio", "pactl", "pacat")
        self.folder = Path(tempfile.mkdtemp(dir="/tmp"))
        self.folder.chmod(0o755)
        socket = self.folder / "native"
        self.address = f"unix:{socket}"
        self._environment = os.environ | {"PULSE_SERVER": self.address}
        private = dict.fromkeys(
            ["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], str(self.folder / "own")
        )
        (self.folder / "own").mkdir(0o700)
        self._server = subprocess.Popen(
            [
                *("pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--disable-shm"),
                f"--load=module-native-protocol-unix socket={socket} auth-anonymous=1",
            ],
            env=os.environ | private,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )
        until(socket.exists)
        self.plug_in_speaker()
        self._microphone = self._room = None

    def plug_in_speaker(self):
        self._speaker = self._sink("speaker", "Desk_Speaker", "")

    def unplug_speaker(self):
        self.pactl("unload-module", self._speaker)

    def plug_in(self, rate=16000, channels=1, hears="room"):
        """A microphone. It hears either the room or the speaker."""
        if self._room is None:
            self._room = self._sink("room", "Room", f"rate={rate} channels={channels}")
        self._microphone = self.pactl(
            "load-module",
            "module-remap-source",
            f"master={hears}.monitor source_name=microphone",
            "source_properties=device.description=Desk_Microphone",
        )
        self.pactl("set-default-source", "microphone")

    def echo(self, delay, gain):
        """The room hears the speaker, so late and by so many decibels; and a sink called voice."""
        self._sink("voice", "Voice", "rate=16000 channels=1")
        for sink, milliseconds in (("speaker", round(delay * 1000)), ("voice", 10)):
            options = f"sink=room latency_msec={milliseconds} adjust_time=0"
            self.pactl("load-module", "module-loopback", f"source={sink}.monitor", options)
        first = self.pactl("list", "short", "sink-inputs").split()[0]
        self.pactl("--", "set-sink-input-volume", first, f"{gain}dB")

    def unplug(self):
        self.pactl("unload-module", self._microphone)

    def say(self, *parts):
        with self.playing(recording(*parts)):
            pass

    @contextmanager
    def playing(self, audio, device="room"):
        """Into the room."""
        (self.folder / "audio").write_bytes(audio.tobytes())
        command = [
            "pacat",
            f"--device={device}",
            *_RAW,
            "--latency-msec=200",
            self.folder / "audio",
        ]
        with subprocess.Popen(command, env=self._environment) as player:
            yield player

    @property
    def capturing(self):
        """Whether any program has a recording stream open."""
        return "application.process.id" in self.pactl("list", "source-outputs")

    @contextmanager
    def listening(self):
        """Afterwards, the list that it yields holds what the speaker played."""
        played = []
        with tempfile.TemporaryFile() as file:
            command = ["pacat", "--record", "--device=speaker.monitor", *_RAW]
            with subprocess.Popen(command, stdout=file, env=self._environment) as recorder:
                try:
                    until(lambda: file.tell())
                    yield played
                    end = file.tell() + 12_000  # what is still on its way
                    until(lambda: file.tell() > end)
                finally:
                    recorder.terminate()
            file.seek(0)
            played.append(np.frombuffer(file.read(end // 2 * 2), np.int16))

    def pactl(self, *arguments):
        return subprocess.check_output(
            ["pactl", *arguments], env=self._environment, text=True
        ).strip()

    def close(self):
        self._server.terminate()
        self._server.wait()
        shutil.rmtree(self.folder)

    def _sink(self, name, description, format):
        # Without norewinds the sink works two seconds at a time, and the first read times out.
        options = f"sink_name={name} norewinds=1 sink_properties=device.description={description}"
        return self.pactl("load-module", "module-null-sink", options, format)
