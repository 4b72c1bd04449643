"""Copies the running program to where the service's user can read it, and only root can write."""

import compileall
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

from agent import paths
from agent.errors import DeskvoiceError
from agent.install.system import System

PREFIX = Path("/opt/deskvoice")
_SHIPPED_FOLDERS = ("contexts", "firmware_config", "systemd")


def install_program(system: System) -> None:
    """It needs no network: the packages are those of the environment that is running."""
    if Path(sys.prefix).resolve() == system.path(PREFIX).resolve():
        return
    if sys.prefix == sys.base_prefix:
        raise DeskvoiceError("run `install` from a virtual environment, such as `make` creates")
    python = _python_for_service()
    system.step(f"copy the program to {system.path(PREFIX)}", lambda: _copy(python, system))


def _python_for_service() -> Path:
    name = f"python{sys.version_info.major}.{sys.version_info.minor}"
    for python in (Path("/usr/bin", name), Path(sys.executable).resolve()):
        if python.exists() and python.parts[1] not in ("home", "root"):
            return python
    raise DeskvoiceError(f"the service cannot see a Python in a home folder; install {name}")


def _copy(python: Path, system: System) -> None:
    target = system.path(PREFIX)
    draft, old = target.with_suffix(".new"), target.with_suffix(".old")
    for leftover in (draft, old):
        shutil.rmtree(leftover, ignore_errors=True)
    # The system's packages stay visible, for the lgpio that Raspberry Pi OS provides.
    subprocess.run(
        [python, "-m", "venv", "--without-pip", "--system-site-packages", draft], check=True
    )
    [packages] = draft.glob("lib/*/site-packages")
    # An editable install's .pth would lead back into the owner's checkout.
    skip = shutil.ignore_patterns("*deskvoice*.pth")
    shutil.copytree(sysconfig.get_path("purelib"), packages, ignore=skip, dirs_exist_ok=True)
    shutil.copytree(Path(paths.__file__).parent, packages / "agent", dirs_exist_ok=True)
    for folder in _SHIPPED_FOLDERS:
        shutil.copytree(
            paths.SHIPPED / folder, packages / "agent/shipped" / folder, dirs_exist_ok=True
        )
    compileall.compile_dir(packages / "agent", quiet=1)
    subprocess.run(["chmod", "-R", "u=rwX,go=rX", draft], check=True)
    if target.exists():
        target.rename(old)
    draft.rename(target)
    shutil.rmtree(old, ignore_errors=True)
