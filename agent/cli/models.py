"""`deskvoice models`."""

from argparse import Namespace

from agent import paths
from agent.models.catalog import CATALOG
from agent.models.library import Library
from agent.settings import load_settings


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
