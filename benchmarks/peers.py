"""Picovoice's last keyless releases: on their own, and dressed as today's SDKs for our adapters."""

import importlib.util
import sys
from functools import cache
from pathlib import Path
from types import SimpleNamespace

FOLDER = Path(sys.prefix, "peers")


@cache
def load(package):
    """Under another name, since today's SDK has this one."""
    spec = importlib.util.spec_from_file_location(
        f"old_{package}", FOLDER / package / "__init__.py"
    )
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def porcupine_shim():
    """Stands in for the pvporcupine module. These releases have no key, so it is dropped."""
    old = load("pvporcupine")
    return SimpleNamespace(
        KEYWORD_PATHS=old.KEYWORD_PATHS,
        create=lambda *, access_key, keyword_paths, device: old.create(keyword_paths=keyword_paths),
    )


def rhino_shim():
    def create(*, access_key, context_path, device, endpoint_duration_sec):
        rhino = load("pvrhino").create(context_path)
        rhino.reset = lambda: rhino._reset_func(rhino._handle)
        return rhino

    return SimpleNamespace(create=create)
