"""Finds sound devices by name, as their numbers change whenever one is plugged in."""

import contextlib
import ctypes
import functools
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Any

from agent.audio import FRAME, OUTPUT_RATE
from agent.errors import DeskvoiceError

# What the sound system offers when it has no hardware, its loops from output back to input, and
# ALSA's filters and bridges, of which JACK's prints five lines at each try.
_NOT_REAL = re.compile(
    "Discard all samples|NULL (Capture|Playback)|Dummy Output|Monitor of "
    "|Rate Converter Plugin|Plugin (using|for) |JACK Audio|Open Sound System|PulseAudio Sound"
)
_BUFFERED_FRAMES = 300  # ten seconds, so that a stalled process loses nothing

# The libraries raise builtin errors of many kinds.
FAULTS = (OSError, ValueError, RuntimeError, SystemError, MemoryError)


class DeviceError(DeskvoiceError):
    pass


def microphones() -> list[str]:
    from pvrecorder import PvRecorder

    return _list(PvRecorder)


def speakers() -> list[str]:
    from pvspeaker import PvSpeaker

    return _list(PvSpeaker)


def is_real(name: str) -> bool:
    return not _NOT_REAL.match(name)


def is_plain_alsa(names: list[str]) -> bool:
    """With no sound server in between, as ALSA's own null device in the list shows."""
    return any(name.startswith("Discard all samples") for name in names)


def open_microphone(name: str) -> Any:
    """A started PvRecorder."""
    from pvrecorder import PvRecorder

    options = {"frame_length": FRAME, "buffered_frames_count": _BUFFERED_FRAMES}
    return _open("microphone", PvRecorder, name, options)


def open_speaker(name: str) -> Any:
    """A started PvSpeaker. Its buffer is short, so a device that has gone soon refuses more."""
    from pvspeaker import PvSpeaker

    options = {"sample_rate": OUTPUT_RATE, "bits_per_sample": 16, "buffer_size_secs": 1}
    return _open("speaker", PvSpeaker, name, options)


class Opener:
    """Opens one device, again and again.

    Where PulseAudio is installed but not running, both libraries leak a file descriptor at each
    try. So once one has failed, the next are made in a child process until one works there.
    """

    def __init__(self, open_device: Callable[[str], Any], name: str) -> None:
        self._open = open_device
        self._name = name
        self._failed = False

    def __call__(self) -> Any:
        if self._failed:
            self._rehearse()
        self._failed = True
        device = self._open(self._name)
        self._failed = False
        return device

    def _rehearse(self) -> None:
        command = [sys.executable, "-P", "-m", __name__, self._open.__name__]
        try:
            done = subprocess.run(
                command, input=self._name, capture_output=True, text=True, timeout=10
            )
        except (OSError, subprocess.TimeoutExpired):
            raise DeviceError("the sound system does not answer") from None
        if done.returncode:
            raise DeviceError(done.stdout.strip() or "the sound system has failed")


def release(device: Any) -> None:
    """On a thread of its own, since closing a device that has vanished can block for ever."""
    closing = threading.Thread(target=device.delete, name="release", daemon=True)
    closing.start()
    closing.join(1.0)


def _list(kind: Any) -> list[str]:
    _silence_alsa()
    try:
        return list(kind.get_available_devices())
    except FAULTS:
        return []


def _open(role: str, kind: Any, wanted: str, options: dict[str, int]) -> Any:
    names = _list(kind)
    if wanted:
        fits = [n for n in names if wanted.casefold() in n.casefold()]
        fits.sort(key=lambda n: (n.casefold() != wanted.casefold(), not is_real(n)))
        indexes = [names.index(n) for n in fits if is_real(n) or not is_real(wanted)]
    else:  # the system's default, and failing that any real device
        real = [index for index, n in enumerate(names) if is_real(n)]
        indexes = [-1, *real] if real else []
    for index in indexes:
        with contextlib.suppress(*FAULTS), contextlib.ExitStack() as undo:
            device = kind(device_index=index, **options)
            undo.callback(release, device)
            if index >= 0 or is_real(device.selected_device):
                device.start()
                undo.pop_all()
                return device
    which = f"{role} named '{wanted}'" if wanted else role
    if indexes:
        raise DeviceError(f"cannot open the {which}; another program may be holding it")
    raise DeviceError(f"no {which} found; plug one in, or choose from `deskvoice devices`")


@functools.cache
def _silence_alsa() -> object:
    """ALSA prints a line for each device that it lacks, each time that devices are listed."""
    handler = ctypes.CFUNCTYPE(None)(lambda: None)
    with contextlib.suppress(OSError):  # no ALSA, as on macOS
        ctypes.CDLL("libasound.so.2").snd_lib_error_set_handler(handler)
    return handler  # the cache keeps it alive


if __name__ == "__main__":
    try:
        release(globals()[sys.argv[1]](sys.stdin.read()))
    except DeviceError as error:
        print(error)
        sys.exit(1)
