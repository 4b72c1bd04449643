"""The installed contexts: the shipped ones, and those in the home folder's `contexts`."""

from pathlib import Path

from agent import paths
from agent.grammar import Context, GrammarError, load_context
from agent.handlers import HANDLERS
from agent.orchestrator.registry import Registry, mismatches
from agent.settings import Settings


def installed(home: Path) -> list[Path]:
    return [
        path
        for folder in (paths.SHIPPED / "contexts", home / "contexts")
        for path in sorted(folder.glob("[!.]*"))  # editors and macOS leave hidden files about
        if path.suffix.lower() in (".yml", ".yaml")
    ]


def load_installed(path: Path, settings: Settings) -> Context:
    return load_context(path, {"device": list(settings.devices)})


def load_registry(home: Path, settings: Settings, only: Path | None = None) -> Registry:
    """With `only`, that context replaces the installed ones, and its intents need no handler."""
    if only:
        context = load_context(only)
        served = {rule.intent for rule in context.rules} & {each.intent for each in HANDLERS}
        served -= {rule.intent for rule in context.rules if mismatches(HANDLERS, [rule])}
        return Registry([h for h in HANDLERS if h.intent in served], [context], patterns=False)
    registry = Registry(HANDLERS, [load_installed(path, settings) for path in installed(home)])
    if problems := mismatches(HANDLERS, registry.grammar.rules):
        raise GrammarError(problems[0])
    return registry
