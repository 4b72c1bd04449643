"""`deskvoice backup` and `deskvoice restore`."""

import os
import time
from argparse import Namespace
from contextlib import nullcontext
from pathlib import Path

from agent import paths
from agent.errors import DeskvoiceError
from agent.service.client import request
from agent.service.ownership import owning
from agent.store import backup as archive
from agent.store import keeping


def backup(arguments: Namespace) -> None:
    home = paths.home()
    target: Path = arguments.file
    if target.is_dir():
        target /= time.strftime("deskvoice-%Y-%m-%d-%H%M%S.zip")
    if os.path.lexists(target):
        raise DeskvoiceError(f"{target}: already exists, and a backup never overwrites a file")
    for folder in (home, target.parent):
        if not folder.is_dir():
            raise DeskvoiceError(f"{folder}: no such folder")
    with keeping.explained(home):
        keeping.rescue_if_damaged(home)
        archive.write(home, target)
    print(f"Saved {target}.")


def restore(arguments: Namespace) -> None:
    home = paths.home()
    with keeping.explained(home):
        contents = archive.Backup(arguments.file)
    running = request(home, "Status") is not None
    with nullcontext() if running else owning(home), keeping.explained(home):
        keeping.rescue_if_damaged(home)
        replaced = keeping.keep_copy(home, "before-restore")
        contents.restore(home)
    print(f"Restored. What it replaced is in {replaced}.")
    if request(home, "Restart"):
        print("The service is restarting.")
