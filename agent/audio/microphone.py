"""The capture thread. It only reads and hands on, so slow engines cannot make it drop audio."""

import sys
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from agent.audio import FRAME_SECONDS, Samples
from agent.audio.devices import (
    FAULTS,
    DeviceError,
    Opener,
    is_plain_alsa,
    microphones,
    open_microphone,
    release,
)
from agent.health import Health
from agent.settings.schema import Audio

_RETRY = 2.0  # seconds
_ZEROS_PER_CHECK = 50  # frames
# Seconds of exact zeros that mean a deaf device: at first, and once it has been heard to work,
# as some speakerphones send zeros whenever the room is quiet.
_DEAF_AT_FIRST, _DEAF_LATER = 3.0, 600.0

ZEROS_REMEDY = "the microphone gives only zeros; " + (
    "allow your terminal in System Settings > Privacy & Security > Microphone, then restart it"
    if sys.platform == "darwin"
    else "check its mute button, raise its capture level in alsamixer or your sound settings, "
    "or choose another from `deskvoice devices`"
)


class Microphone:
    def __init__(self, settings: Audio, health: Health, lost: Callable[[], None]) -> None:
        self.name: str | None = None  # of the device, while it is open
        self.taps: list[Callable[[Samples], None]] = []  # each gets every frame, and must not wait
        self.tried = threading.Event()  # set at the first frame, or the first failure
        self._settings = settings
        self._open = Opener(open_microphone, settings.microphone)
        self._plain_alsa = False
        self._health = health
        self._lost = lost
        self._wanted = self._closing = False
        self._changed = threading.Condition()
        self._thread = threading.Thread(target=self._run, name="capture", daemon=True)
        self._thread.start()

    def enable(self, wanted: bool) -> None:
        """Turning it off closes the device: nothing is captured at all."""
        with self._changed:
            self._wanted = wanted
            self._changed.notify()

    def close(self) -> None:
        self._closing = True
        self.enable(False)
        self._thread.join()

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._wanted or self._closing)
            if self._closing:
                return
            try:
                self._capture(self._open())
                if not self._closing:  # while muted, it is in no trouble
                    self._health.report("microphone", None)
            except (DeviceError, *FAULTS) as error:
                cause = error if isinstance(error, DeviceError) else "it has stopped"
                self._health.report("microphone", f"{cause}. Waiting for one")
                self.tried.set()
                self._lost()
                with self._changed:
                    self._changed.wait_for(lambda: not self._wanted, _RETRY)

    def _capture(self, recorder: Any) -> None:
        gain = 10 ** (self._settings.gain / 20)
        patience, zeros, self._plain_alsa = _DEAF_AT_FIRST, 0, False
        try:
            self.name = recorder.selected_device
            while self._wanted:
                frame = np.array(recorder.read(), np.int16)
                patience, zeros = (_DEAF_LATER, 0) if frame.any() else (patience, zeros + 1)
                if zeros % _ZEROS_PER_CHECK == _ZEROS_PER_CHECK - 1 and not self._plain_alsa:
                    self._check_presence()
                deaf = zeros * FRAME_SECONDS > patience
                self._health.report("microphone", ZEROS_REMEDY if deaf else None)
                if gain != 1:
                    frame = np.clip(frame * gain, -32768, 32767).astype(np.int16)
                for tap in tuple(self.taps):
                    tap(frame)
                self.tried.set()
        finally:
            self.name = None
            release(recorder)

    def _check_presence(self) -> None:
        """A sound server moves the stream of an unplugged device, and reports no error."""
        if self.name not in (names := microphones()):
            raise DeviceError("it has been unplugged")
        self._plain_alsa = is_plain_alsa(names)
