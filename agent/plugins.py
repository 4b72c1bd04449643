"""Loads the owner's own handlers, so that one which fails or hangs spoils only itself."""

import contextvars
import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from functools import wraps
from pathlib import Path
from types import ModuleType
from typing import Any

from agent.errors import DeskvoiceError
from agent.files import read_text
from agent.handlers import HANDLERS, declared_in
from agent.health import describe
from agent.orchestrator.handler import DeclinedError, Handler, UnclearError

MAX_BYTES = 1_000_000
# In seconds.
TO_IMPORT = TO_RUN = 10.0
_TO_DECIDE = 0.5  # for what is called while a request is being read


class PluginError(DeskvoiceError):
    pass


def load_plugin(path: Path) -> list[Handler]:
    source = read_text(path, MAX_BYTES)
    module = ModuleType(f"deskvoice_plugin_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    try:
        _limited(lambda: exec(compile(source, path, "exec"), vars(module)), TO_IMPORT, path)()
    except PluginError:
        raise
    except Exception as error:
        lines = [
            f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)
        ]
        line = error.lineno if isinstance(error, SyntaxError) else lines[-1] if lines else 1
        raise PluginError(f"{path}:{line}: {type(error).__name__}: {error}") from None
    return [_guarded(each, path) for each in declared_in(module) if each not in HANDLERS]


def _guarded(handler: Handler, path: Path) -> Handler:
    def deciding(function: Any, otherwise: Any = None) -> Any:
        if not callable(function):
            return function

        def attempt(*arguments: Any, **named: Any) -> Any:
            try:
                return _limited(function, _TO_DECIDE, path)(*arguments, **named)
            except (ValueError, DeclinedError, UnclearError):
                if otherwise is None:
                    raise
            except Exception as error:
                if otherwise is None:
                    raise DeclinedError(f"That command is broken: {describe(error)}.") from None
            return otherwise

        return attempt

    parameters = {
        name: replace(each, slot=replace(each.slot, read=deciding(each.slot.read)))
        for name, each in handler.parameters.items()
    }
    return replace(
        handler,
        function=_limited(handler.function, TO_RUN, path),
        parameters=parameters,
        question=deciding(handler.question),
        harmless=deciding(handler.harmless, otherwise=False),
        claims=deciding(handler.claims, otherwise=False),
    )


def _limited(function: Callable[..., Any], seconds: float, path: Path) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **named: Any) -> Any:
        outcome: Future[Any] = Future()

        def run() -> None:
            try:
                outcome.set_result(function(*arguments, **named))
            except Exception as error:
                outcome.set_exception(error)
            except BaseException:
                outcome.set_exception(PluginError(f"{path}: it tried to exit"))

        thread = threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True)
        thread.start()
        thread.join(seconds)
        if thread.is_alive():  # this ends a loop at once, and a wait as soon as it returns
            ident = ctypes.c_ulong(thread.ident or 0)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(SystemExit))
            raise PluginError(f"{path}: stopped after {seconds:g} s")
        return outcome.result()

    return call
