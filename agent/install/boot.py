"""The sound card's overlay, as a marked block of the firmware's config.txt."""

import re
from pathlib import Path

from agent.install.system import System
from agent.settings import FIRMWARE

_CONFIG = Path("/boot/firmware/config.txt")
_BEGIN, _END = "# Begin deskvoice: `deskvoice install` rewrites this block.", "# End deskvoice."
_BLOCK = re.compile(rf"{re.escape(_BEGIN)}.*?{re.escape(_END)}\r?\n?", re.DOTALL)


def set_overlay(system: System, wiring: str) -> bool:
    """Whether a reboot is needed. With no wiring, the block goes."""
    overlay = FIRMWARE / "wiring" / wiring / "config.txt"
    if not system.path(_CONFIG).exists():
        if overlay.exists():
            print(f"There is no {system.path(_CONFIG)}, so the overlay for {wiring} is not set.")
        return False
    text = _BLOCK.sub("", system.path(_CONFIG).read_bytes().decode())
    if overlay.exists():
        # [all] ends any section for one model that the file stops in.
        text += "\n" * (not text.endswith("\n")) + f"{_BEGIN}\n[all]\n{overlay.read_text()}{_END}\n"
    return system.write(_CONFIG, text, mode=None)
