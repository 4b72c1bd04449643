"""The board's temperature, disk and address."""

import contextlib
import shutil
import socket
from pathlib import Path


def temperature() -> float | None:
    """In degrees Celsius."""
    with contextlib.suppress(OSError, ValueError):
        return int(Path("/sys/class/thermal/thermal_zone0/temp").read_text()) / 1000
    return None


def free_gigabytes(folder: Path) -> float:
    return shutil.disk_usage(folder if folder.exists() else "/").free / 1e9


def address() -> str | None:
    """The one that the default route would use. Nothing is sent."""
    with contextlib.suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))  # reserved for documentation
        return str(probe.getsockname()[0])
    return None
