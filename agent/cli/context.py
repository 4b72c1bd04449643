"""`deskvoice context` and `deskvoice handlers`."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from agent import contexts, paths
from agent.errors import DeskvoiceError
from agent.grammar import Grammar, Rule, load_context
from agent.grammar.lint import ambiguities
from agent.handlers import HANDLERS
from agent.orchestrator.registry import mismatches
from agent.service.client import request
from agent.settings import load_settings


def check(arguments: Namespace) -> int:
    """An installed context must also fit the handlers, and the other installed contexts."""
    home = paths.home()
    installed = contexts.installed(home)
    resolved = {path.resolve() for path in installed}
    files: list[Path] = arguments.files or installed
    together: list[Rule] = []
    failed = False
    for path in files:
        try:
            if path.resolve() in resolved:
                rules = contexts.load_installed(path, load_settings(home)).rules
                together += rules
                problems = mismatches(HANDLERS, rules)
            else:
                rules = load_context(path).rules
                problems = list(ambiguities(Grammar(rules)))
        except DeskvoiceError as error:
            problems = [str(error)]
        if not _complain(problems):
            print(f"{path}: {len({r.intent for r in rules})} intents, {len(rules)} expressions")
        failed |= bool(problems)
    return _complain(list(ambiguities(Grammar(together)))) or failed


def build(arguments: Namespace) -> int:
    from agent.engines.picovoice import PicovoiceEngines, porcupine, training

    home = paths.home()
    settings = load_settings(home)
    registry = contexts.load_registry(home, settings)
    if _complain(list(ambiguities(registry.grammar))):
        return 1
    picovoice = PicovoiceEngines(home, settings, registry)
    key, options = picovoice.require_key(), (arguments.platform, arguments.timeout)
    target: Path = arguments.out or picovoice.path(settings.picovoice.rhino)
    training.build_context(key, registry.contexts, target, *options)
    print(f"Built {target}.")
    phrase = settings.wake.phrase
    keyword = porcupine.keyword_file(target.parent if arguments.out else home, phrase)
    if not keyword.exists():
        training.build_keyword(key, phrase, keyword, *options)
        print(f"Built {keyword}.")
    if not arguments.out and request(home, "Restart"):
        print("The service is restarting with it.")
    return 0


def handlers(arguments: Namespace) -> None:
    for handler in HANDLERS:
        schema = handler.schema()
        names = [name + "?" * (not each.required) for name, each in handler.parameters.items()]
        signature = f"{handler.name}({', '.join(names)})"
        line = f"{signature:<30} {handler.effect:<14} {schema['description']}"
        print(json.dumps(schema) if arguments.json else line)


def _complain(problems: list[str]) -> bool:
    for problem in problems:
        print(problem, file=sys.stderr)
    return bool(problems)
