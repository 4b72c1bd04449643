"""The service's home and models, which the owner shares through its group."""

import os
import shutil
from functools import partial
from pathlib import Path

from agent import paths, store
from agent.install.system import System
from agent.models.library import Library
from agent.settings.schema import Settings

USER = "deskvoice"


def adopt_home(system: System, previous: Path) -> None:
    """Every command uses the service's home from now on, so the owner's own moves in, once."""
    home = system.path(paths.SERVICE_HOME)
    if home.exists():
        return

    def create() -> None:
        draft = home.with_suffix(".new")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(mode=0o700, parents=True)
        if previous.is_dir():
            skip = shutil.ignore_patterns("*.sock")
            shutil.copytree(previous, draft, ignore=skip, dirs_exist_ok=True)
        (draft / store.FILE_NAME).touch()  # so that whoever writes it first does not own it
        draft.rename(home)

    system.step(f"create {home}" + f" from {previous}" * previous.is_dir(), create)


def provide_models(system: System, settings: Settings, source: Library, offline: bool) -> None:
    """All the keyless ones, even with a key: they are what a licence failure falls back on."""
    library = Library(system.path(paths.SERVICE_MODELS))
    for name in settings.models.in_use:
        if library.is_intact(name):
            continue
        if offline or source.has(name):
            system.step(f"copy {name} from {source.root}", partial(library.copy_from, source, name))
        else:
            system.step(f"download {name}", partial(library.fetch, name, thorough=True))


def hand_over(system: System, settings: Settings) -> None:
    folders = [system.path(paths.SERVICE_HOME), system.path(paths.SERVICE_MODELS)]
    # ssh refuses a key that its user's group can read.
    keys = {folders[0] / host.identity for host in settings.jobs.hosts.values()}

    def hand_over() -> None:
        owner = system.id_of(USER, "passwd"), system.id_of(USER, "group")
        for folder in folders:
            for path in (folder, *folder.rglob("*")):
                if not path.is_symlink():
                    if os.geteuid() == 0:
                        os.lchown(path, *owner)
                    path.chmod(0o2770 if path.is_dir() else 0o600 if path in keys else 0o660)

    system.step(f"give {folders[0]} and {folders[1]} to {USER} and its group", hand_over)
