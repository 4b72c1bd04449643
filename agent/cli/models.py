"""`deskvoice models`."""

from argparse import Namespace
from pathlib import Path

from agent import paths
from agent.errors import DeskvoiceError
from agent.models.catalog import CATALOG
from agent.models.library import Library
from agent.settings import load_settings, resolve


def fetch(arguments: Namespace) -> None:
    library = Library(paths.models())
    for name in load_settings(paths.home()).models.in_use:
        print(f"{name}: ready in {library.fetch(name, thorough=True)}")


def show(arguments: Namespace) -> None:
    library = Library(paths.models())
    in_use = load_settings(paths.home()).models.in_use
    for name, model in CATALOG.items():
        notes = ["configured"] * (name in in_use) + ["fetched"] * library.has(name)
        print(f"{name:<18} {model.kind:<8} {model.megabytes:>4} MB  {', '.join(notes)}".rstrip())


def export(arguments: Namespace) -> None:
    home, library = paths.home(), Library(paths.models())
    settings = resolve({"board": arguments.board}, Path("--board")) if arguments.board else None
    for name in (settings or load_settings(home)).models.in_use:
        library.fetch(name, thorough=True)
        Library(arguments.folder).copy_from(library, name)
        print(f"{name}: copied to {arguments.folder}")


def adopt(arguments: Namespace) -> None:
    library, source = Library(paths.models()), Library(arguments.folder)
    known = dict.fromkeys([*CATALOG, *load_settings(paths.home()).models.in_use])
    if not (names := [name for name in known if source.folder(name).is_dir()]):
        raise DeskvoiceError(f"{arguments.folder}: no models; make it with `models export`")
    for name in names:
        library.copy_from(source, name)
        print(f"{name}: ready in {library.folder(name)}")
