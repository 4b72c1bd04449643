"""The clock, the disk, the power supply and the temperature."""

import shutil
import subprocess
import time
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from agent import paths
from agent.doctor import Finding
from agent.settings.schema import Settings

_LOW_DISK, _FULL_DISK = 500e6, 50e6  # bytes free
# Bits of the firmware's `get_throttled`. Each has a twin, 16 higher, for "since boot".
_UNDERVOLTAGE, _THROTTLING = 0b0001, 0b1110


def check_clock(settings: Settings) -> Finding:
    shown = f"{datetime.now(settings.zone).astimezone(settings.zone):%Y-%m-%d %H:%M %Z}"
    remedy = "connect it to a network, fit a clock battery, or run `sudo date -s 'DATE TIME'`"
    if time.time() < paths.SHIPPED.stat().st_mtime - 86_400:
        return Finding("clock", "fail", f"{shown} is before this program was installed", remedy)
    if _ask("timedatectl", "show", "--property=NTPSynchronized", "--value") == "no":
        return Finding("clock", "warn", f"{shown}, not synchronised", f"if that is wrong, {remedy}")
    return Finding("clock", "ok", shown)


def check_disk(home: Path) -> Finding:
    free = shutil.disk_usage(home).free
    detail = f"{free / 1e9:.1f} GB free"
    if free < _LOW_DISK:
        remedy = "make room, as with `sudo apt clean` or `sudo journalctl --vacuum-size=20M`"
        return Finding("disk", "fail" if free < _FULL_DISK else "warn", detail, remedy)
    return Finding("disk", "ok", detail)


def check_power(settings: Settings) -> Iterator[Finding]:
    name, _, value = _ask("vcgencmd", "get_throttled").partition("=")
    for subject, bits, remedy in (
        ("voltage", _UNDERVOLTAGE, "use the official power supply, and a powered hub for USB"),
        ("throttling", _THROTTLING, "fit a heat sink or fan; undervoltage throttles it too"),
    ):
        if name != "throttled":
            yield Finding(subject, "skip", "needs a Raspberry Pi, and the group video")
            continue
        flags = int(value, 16)
        fault = "too low" if subject == "voltage" else f"slowed down{_temperature(settings)}"
        if flags & bits:
            yield Finding(subject, "fail", fault, remedy)
        elif flags >> 16 & bits:
            yield Finding(subject, "warn", f"earlier since boot: {fault}", remedy)
        else:
            yield Finding(
                subject, "ok", "good" if subject == "voltage" else f"none{_temperature(settings)}"
            )


def _temperature(settings: Settings) -> str:
    name, _, value = _ask("vcgencmd", "measure_temp").removesuffix("'C").partition("=")
    if name != "temp":
        return ""
    us = settings.units == "us"
    return f", now {float(value) * 1.8 + 32:.0f} °F" if us else f", now {float(value):.0f} °C"


def _ask(*command: str) -> str:
    """What the command prints, or nothing if this machine lacks it."""
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=5).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""
