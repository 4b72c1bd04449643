"""`deskvoice context` and `deskvoice handlers`."""

import json
import sys
from argparse import Namespace
from pathlib import Path

from agent import paths
from agent.configuration import Configuration
from agent.errors import DeskvoiceError
from agent.grammar import Grammar, load_context
from agent.grammar.lint import ambiguities
from agent.handlers import HANDLERS
from agent.orchestrator.registry import Registry
from agent.orchestrator.thefts import thefts
from agent.service.client import request


def check(arguments: Namespace) -> int:
    """An installed context must also fit the handlers, and the other installed contexts."""
    configuration = Configuration(paths.home())
    installed = {context.path.resolve(): context for context in configuration.contexts}
    faults = [fault.cause for fault in configuration.faults.values()]
    own = [
        path for path in arguments.files if path.resolve().is_relative_to(paths.home().resolve())
    ]
    problems = [f for f in faults if not arguments.files or any(path.name in f for path in own)]
    for path in arguments.files or installed:
        try:
            context = installed.get(path.resolve()) or load_context(path)
        except DeskvoiceError as error:
            problems.append(str(error))
            continue
        rules = context.rules
        found = [] if path.resolve() in installed else list(ambiguities(Grammar(rules)))
        if not found and not any(path.name in each for each in problems):
            print(f"{path}: {len({r.intent for r in rules})} intents, {len(rules)} expressions")
        problems += found
    if not arguments.files or any(path.resolve() in installed for path in arguments.files):
        problems += ambiguities(configuration.registry().grammar)
        _complain([f"warning: {each}" for each in _thefts(configuration)])
    return _complain(list(dict.fromkeys(problems)))


def reload(arguments: Namespace) -> None:
    Configuration(home := paths.home()).require_sound()
    if request(home, "Restart") is None:
        print("All is in order. The service is not running.")
    else:
        print("All is in order, and the service is restarting.")


def _thefts(configuration: Configuration) -> list[str]:
    """Sentences that the owner's files and the shipped commands would each take for their own."""
    from agent.assembly import Kit
    from agent.clock import RealClock

    shipped = [
        c for c in configuration.contexts if c.path.is_relative_to(paths.SHIPPED / "contexts")
    ]
    if len(shipped) == len(configuration.contexts) and configuration.handlers == HANDLERS:
        return []
    with Kit(configuration.home).start(RealClock(), None, scratch=True) as device:
        return list(thefts(Registry(HANDLERS, shipped), configuration.registry(), device.world))


def build(arguments: Namespace) -> int:
    from agent.engines.picovoice import PicovoiceEngines, porcupine, training

    home = paths.home()
    configuration = Configuration(home)
    configuration.require_sound()
    settings, registry = configuration.settings, configuration.registry()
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
    for handler in Configuration(paths.home()).handlers:
        schema = handler.schema()
        names = [name + "?" * (not each.required) for name, each in handler.parameters.items()]
        signature = f"{handler.name}({', '.join(names)})"
        line = f"{signature:<32} {handler.effect:<14} {schema['description']}"
        print(json.dumps(schema) if arguments.json else line)


def _complain(problems: list[str]) -> bool:
    for problem in problems:
        print(problem, file=sys.stderr)
    return bool(problems)
