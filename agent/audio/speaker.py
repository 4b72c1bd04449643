"""The playback thread. pvspeaker reports no position, so writes are paced and samples counted."""

import threading
import time
from typing import Any

from agent.audio import OUTPUT_RATE, Samples
from agent.audio.devices import FAULTS, DeviceError, Opener, open_speaker, release
from agent.audio.playback import Playback
from agent.health import Health

# How far writes run ahead of the clock: enough to ride out a busy processor, and so little
# that an interruption needs no flush.
_AHEAD = round(0.055 * OUTPUT_RATE)
_TICK = 0.01
_RETRY = 2.0


class Speaker:
    """With no device the clock still runs, so turns end as they would with one."""

    def __init__(self, name: str, playback: Playback, health: Health) -> None:
        self._opener = Opener(open_speaker, name)
        self._playback = playback
        self._health = health
        self._device: Any = None
        self._name = ""
        self._next_try = 0.0
        self._closing = False
        self._open()
        self._thread = threading.Thread(target=self._run, name="playback", daemon=True)
        self._thread.start()

    @property
    def name(self) -> str | None:
        return self._name if self._device else None

    def close(self) -> None:
        with self._playback.changed:
            self._closing = True
            self._playback.changed.notify_all()
        self._thread.join()
        self._drop()

    def _run(self) -> None:
        playback = self._playback
        while not self._closing:
            with playback.changed:
                timeout = None if self._device else _RETRY
                playback.changed.wait_for(lambda: playback.running or self._closing, timeout)
            self._open()
            start, counted = time.monotonic(), 0
            while playback.running and not self._closing:
                self._write(playback.take(playback.played + _AHEAD - playback.taken))
                with playback.changed:
                    playback.changed.wait(_TICK)
                elapsed = round((time.monotonic() - start) * OUTPUT_RATE)
                playback.advance(elapsed - counted)
                counted = elapsed

    def _write(self, sound: Samples) -> None:
        if self._device is None or not len(sound):
            return
        try:
            if self._device.write(sound.tolist()) == len(sound):
                return
        except FAULTS:
            pass
        self._health.report("speaker", "it has stopped")
        self._drop()
        self._open()

    def _open(self) -> None:
        if self._device is None and time.monotonic() >= self._next_try:
            try:
                device = self._opener()
                self._name, self._device = device.selected_device, device
                self._health.report("speaker", None)
            except DeviceError as error:
                self._next_try = time.monotonic() + _RETRY
                self._health.report("speaker", str(error))

    def _drop(self) -> None:
        if self._device is not None:
            release(self._device)
            self._device = None
