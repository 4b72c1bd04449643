"""Where things live."""

import os
from pathlib import Path

import platformdirs

# `deskvoice install` makes these two, and from then on every command uses them.
SERVICE_HOME = Path("/var/lib/deskvoice")
SERVICE_MODELS = Path("/var/cache/deskvoice")

_PACKAGE = Path(__file__).parent
# Holds contexts/, firmware_config/ and systemd/: inside the package in a wheel, else beside it.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent


def home() -> Path:
    """Settings, state and the owner's contexts."""
    return _choose("DESKVOICE_HOME", SERVICE_HOME, platformdirs.user_data_path("deskvoice"))


def models() -> Path:
    return _choose("DESKVOICE_MODELS", SERVICE_MODELS, platformdirs.user_cache_path("deskvoice"))


def _choose(variable: str, of_service: Path, of_user: Path) -> Path:
    if override := os.environ.get(variable):
        return Path(override).expanduser().absolute()
    return of_service if of_service.is_dir() else of_user
