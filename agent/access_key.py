"""Finds the Picovoice AccessKey. It is never logged, shown or given to a child process."""

import os
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from agent.files import read_text

VARIABLE = "PICOVOICE_ACCESS_KEY"
CREDENTIAL = "deskvoice.picovoice-key"


@dataclass(frozen=True)
class AccessKey:
    secret: str = field(repr=False)
    file: Path | None  # None if it came from the environment

    def __reduce__(self) -> str:
        raise TypeError("the key stays in this process")


@cache
def take_from_environment() -> str:
    """Removes the variable, which every child process would inherit."""
    return os.environ.pop(VARIABLE, "").strip()


def find_key(key_file: Path) -> AccessKey | None:
    """From the environment, a systemd credential or `key_file`, in that order."""
    if secret := take_from_environment():
        return AccessKey(secret, None)
    credentials = os.environ.get("CREDENTIALS_DIRECTORY")
    for file in [Path(credentials, CREDENTIAL), key_file] if credentials else [key_file]:
        if os.path.isfile(file) and (key := read_key(file)).secret:  # noqa: PTH113
            return key
    return None


def read_key(file: Path) -> AccessKey:
    return AccessKey(read_text(file, max_bytes=1000).strip(), file)
