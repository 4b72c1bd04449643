"""`deskvoice install` and `deskvoice uninstall`."""

import os
import pwd
import sys
from argparse import Namespace
from pathlib import Path

from agent import paths
from agent.configuration import Configuration
from agent.errors import DeskvoiceError
from agent.install import boot, data, service
from agent.install.program import install_program
from agent.install.system import System
from agent.models.library import Library
from agent.settings import load_settings


def install(arguments: Namespace) -> None:
    system = _system(arguments)
    owner = arguments.owner or os.environ.get("SUDO_USER")
    if arguments.jobs and owner in (None, "root"):
        raise DeskvoiceError("--jobs needs an owner other than root: use sudo, or give --owner")
    own_home, own_models = _folders_of(owner)
    service_home = system.path(paths.SERVICE_HOME)
    home = service_home if service_home.exists() else own_home
    settings = load_settings(home)
    # What would stop the service stops the installation, before anything has changed.
    Configuration(home).require_sound()
    service.grants(settings)
    install_program(system)
    service.create_user(system, owner)
    source = Library(arguments.models or own_models)
    data.provide_models(system, settings, source, offline=arguments.models is not None)
    data.adopt_home(system, own_home)
    data.hand_over(system, settings)
    needs_reboot = boot.set_overlay(system, settings.wiring)
    if arguments.jobs and owner:
        service.allow_jobs(system, owner)
    service.install_service(system, settings)
    if not system.dry_run:
        then = "Reboot" if needs_reboot else "Log out and in again"
        print(f"Installed. {then}, and run `deskvoice doctor`.")


def uninstall(arguments: Namespace) -> None:
    system = _system(arguments)
    boot.set_overlay(system, "")
    service.remove_service(system)
    print(
        f"Your settings, state and models stay in {paths.SERVICE_HOME} and {paths.SERVICE_MODELS}."
    )


def _system(arguments: Namespace) -> System:
    system = System(arguments.root, arguments.dry_run)
    if sys.platform != "linux":
        raise DeskvoiceError("the service needs Linux with systemd; here, use `deskvoice run`")
    if system.live and not system.dry_run and os.geteuid() != 0:
        raise DeskvoiceError("this changes the system: run it with sudo, or look with --dry-run")
    os.umask(0o022)
    return system


def _folders_of(owner: str | None) -> tuple[Path, Path]:
    """The home and the models that the owner used before there was a service."""
    if owner is None or "DESKVOICE_HOME" in os.environ:
        return paths.home(), paths.models()
    try:
        base = Path(pwd.getpwnam(owner).pw_dir)
    except KeyError:
        raise DeskvoiceError(f"--owner: there is no user '{owner}'") from None
    return base / ".local/share/deskvoice", base / ".cache/deskvoice"
