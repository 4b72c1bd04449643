"""The unit, its user, and what it may reach."""

from pathlib import Path

import msgspec

from agent import access_key, paths
from agent.errors import DeskvoiceError
from agent.install.data import USER
from agent.install.program import PREFIX
from agent.install.system import System
from agent.settings import FIRMWARE
from agent.settings.schema import Settings

UNIT = "deskvoice.service"
UNIT_FILE = Path("/etc/systemd/system", UNIT)
_UNITS = [UNIT_FILE, *(UNIT_FILE.with_name(f"deskvoice-poweroff.{k}") for k in ("path", "service"))]
_JOB_UNITS = [UNIT_FILE.with_name(f"deskvoice-jobs{end}") for end in (".socket", "@.service")]
_DROP_IN = Path(f"{UNIT_FILE}.d/50-install.conf")
_USERS = Path("/etc/sysusers.d/deskvoice.conf")
_RULES = Path("/etc/udev/rules.d/99-deskvoice.rules")
_MIXER = Path("/etc/deskvoice/mixer.sh")
_LAUNCHER = Path("/usr/local/bin/deskvoice")


def create_user(system: System, owner: str | None) -> None:
    """The owner joins the service's group, and so reaches its socket and files without sudo."""
    users = (paths.SHIPPED / "systemd/deskvoice.sysusers").read_text()
    system.write(_USERS, users + (f"m {owner} {USER}\n" if owner else ""))
    system.run("systemd-sysusers", f"--root={system.root}", _USERS.name)


def install_service(system: System, settings: Settings) -> None:
    system.write(_LAUNCHER, f'#!/bin/sh\nexec {PREFIX}/bin/python -P -m agent "$@"\n', 0o755)
    system.write(_RULES, (FIRMWARE / _RULES.name).read_text())
    for unit in _UNITS:
        system.write(unit, (paths.SHIPPED / "systemd" / unit.name).read_text())
    if (mixer := _mixer_script(settings)).exists():
        system.write(_MIXER, mixer.read_text())
    lines = ["# Made from the settings by `deskvoice install`.", "[Service]", *grants(settings)]
    system.write(_DROP_IN, "\n".join(lines) + "\n")
    system.systemctl("enable", UNIT)
    if system.live:
        system.run("udevadm", "control", "--reload", required=False)
        system.run("udevadm", "trigger", "--subsystem-match=gpio", required=False)
        system.systemctl("daemon-reload")
        system.systemctl("restart", UNIT)


def allow_jobs(system: System, owner: str) -> None:
    for unit in _JOB_UNITS:
        system.write(
            unit, (paths.SHIPPED / "systemd" / unit.name).read_text().replace("OWNER", owner)
        )
    system.systemctl("enable", *["--now"] * system.live, _JOB_UNITS[0].name)


def remove_service(system: System) -> None:
    """The user stays, since it owns the data that stays."""
    for unit in (UNIT_FILE, _JOB_UNITS[0]):
        if system.path(unit).exists():
            system.systemctl("disable", *["--now"] * system.live, unit.name)
    for path in (_DROP_IN, *_UNITS, *_JOB_UNITS, _RULES, _USERS, _MIXER, _LAUNCHER, PREFIX):
        system.remove(path)
    if system.live:
        system.systemctl("daemon-reload")


def grants(settings: Settings) -> list[str]:
    """Unit settings that open the sandbox to the files that the settings name outside the home."""
    files = settings.picovoice
    lines = []
    others = settings.models.llm, *msgspec.structs.astuple(settings.folders)
    for setting in (files.rhino, files.cheetah, files.picollm, files.orca, *others):
        if setting.startswith("/"):
            # The file alone: its folder may be a home that only the owner can enter.
            lines.append(f'BindReadOnlyPaths="-{_escaped(setting)}"')
    if files.key_file.startswith("/") and Path(files.key_file).exists():
        lines.append(f"LoadCredential={access_key.CREDENTIAL}:{_escaped(files.key_file)}")
    if _mixer_script(settings).exists():
        lines.append(f"ExecStartPre=-/bin/sh {_MIXER}")
    return lines


def _mixer_script(settings: Settings) -> Path:
    return FIRMWARE / "wiring" / settings.wiring / _MIXER.name


def _escaped(path: str) -> str:
    if not path.isprintable() or set(path) & set('"\\:'):
        raise DeskvoiceError(f"{path!r}: a path for the service cannot hold a quote, colon or \\")
    return path.replace("%", "%%")
