"""The owner's settings, contexts and plug-ins. A bad file gives way to its last good copy."""

import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar

from agent import paths, settings
from agent.devices.names import slot_types
from agent.errors import DeskvoiceError
from agent.files import replacing
from agent.grammar import Context, GrammarError, load_context
from agent.grammar.syntax import ExpressionError
from agent.handlers import HANDLERS
from agent.orchestrator.handler import Handler
from agent.orchestrator.registry import Registry, mismatches
from agent.settings.schema import Settings


class Fault(NamedTuple):
    cause: str
    replaced: bool = False

    def __str__(self) -> str:
        return f"{self.cause}. " + (
            "Its last good copy is in use" if self.replaced else "It is left out"
        )


LAST_GOOD = ".last-good"
_YAML = (".yml", ".yaml")

T = TypeVar("T")


class Configuration:
    def __init__(self, home: Path, given: Settings | None = None) -> None:
        """Raises only if the settings are bad, and have never been good."""
        self.home = home
        self.faults: dict[str, Fault] = {}  # by file name
        self._good: list[Path] = []
        self.settings = given or self._settings()
        self.handlers = list(HANDLERS)
        self.contexts = [self._context(path) for path in _files(paths.SHIPPED / "contexts", _YAML)]
        plugins = {
            path: self._try(path, self._plugin) for path in _files(home / "plugins", (".py",))
        }
        for path in _files(home / "contexts", _YAML) + _files(home / "plugins", _YAML):
            if context := self._try(path, self._own_context):
                self.contexts.append(context)
        for path, handlers in plugins.items():
            self._check_patterns(path, handlers or [])

    def registry(self, only: Path | None = None) -> Registry:
        """With `only`, that context replaces the installed ones; its intents need no handler."""
        if only is None:
            return Registry(self.handlers, self.contexts)
        context = load_context(only)
        served = {rule.intent for rule in context.rules}
        served -= {rule.intent for rule in context.rules if mismatches(self.handlers, [rule])}
        return Registry([h for h in self.handlers if h.intent in served], [context], patterns=False)

    def require_sound(self) -> None:
        for fault in self.faults.values():
            raise DeskvoiceError(fault.cause)

    def keep(self) -> None:
        """Once it has been seen to work. Writes only what has changed."""
        kept = self.home / LAST_GOOD
        for path in self._good:
            copy = kept / path.relative_to(self.home)
            content = path.read_bytes() if path.exists() else b""
            if not copy.exists() or copy.read_bytes() != content:
                copy.parent.mkdir(parents=True, exist_ok=True)
                with replacing(copy) as draft:
                    draft.touch(0o660)
                    if path.exists():
                        shutil.copymode(path, draft)
                    draft.write_bytes(content)
        for copy in kept.glob("*/*"):
            if not (self.home / copy.relative_to(kept)).exists():
                copy.unlink()

    def _settings(self) -> Settings:
        path = self.home / settings.FILE_NAME
        if (found := self._try(path, lambda file: settings.load_settings(file.parent))) is None:
            self.require_sound()
        assert found
        return found

    def _context(self, path: Path) -> Context:
        return load_context(path, slot_types(self.settings.devices))

    def _own_context(self, path: Path) -> Context:
        context = self._context(path)
        if problems := mismatches(self.handlers, context.rules):
            raise GrammarError(problems[0])
        return context

    def _plugin(self, path: Path) -> list[Handler]:
        from agent.plugins import load_plugin

        handlers, taken = load_plugin(path), {each.intent for each in self.handlers}
        if clash := next((each for each in handlers if each.intent in taken), None):
            raise DeskvoiceError(f"{path}: there is already a handler called {clash.name}")
        self.handlers += handlers
        return handlers

    def _check_patterns(self, path: Path, handlers: list[Handler]) -> None:
        """Last, as they may use a context's macros."""
        try:
            if handlers:
                Registry(handlers, self.contexts)
        except (ExpressionError, TypeError) as error:
            self.faults[path.name] = Fault(f"{path}: in a pattern, {error}")
            self._good = [each for each in self._good if each != path]
            self.handlers = [each for each in self.handlers if each not in handlers]
            self.contexts = [c for c in self.contexts if not mismatches(self.handlers, c.rules)]

    def _try(self, path: Path, load: Callable[[Path], T]) -> T | None:
        try:
            loaded = load(path)
        except DeskvoiceError as error:
            self.faults[path.name] = Fault(str(error))
            with contextlib.suppress(DeskvoiceError):
                if (copy := self.home / LAST_GOOD / path.relative_to(self.home)).exists():
                    loaded, self.faults[path.name] = load(copy), Fault(str(error), replaced=True)
                    return loaded
            return None
        self._good.append(path)
        return loaded


def _files(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """Not hidden ones, which editors and macOS leave about."""
    return [path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in suffixes]
