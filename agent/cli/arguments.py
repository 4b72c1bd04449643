"""The command line's grammar."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any


def parser() -> ArgumentParser:
    root = ArgumentParser(prog="deskvoice", description="An offline voice appliance.")
    commands = _group(root)

    _command(commands, "run", "run:run", "be the appliance: listen, act and answer")

    demo = _command(commands, "demo", "demo:demo", "speak a few requests to it, and show each turn")
    demo.add_argument("--out", type=Path, metavar="WAV", help="save what the speaker played")

    replay = _command(commands, "replay", "replay:replay", "stream recordings through the runtime")
    replay.add_argument("files", nargs="+", metavar="FILE", help="WAV, FLAC, Ogg or MP3")
    replay.add_argument("--button", action="store_true", help="tap the button at the start of each")
    replay.add_argument("--wake", metavar="PHRASE", help="use this wake phrase")
    replay.add_argument("--realtime", action="store_true", help="pace by the wall clock")
    replay.add_argument("--out", type=Path, metavar="WAV", help="save what the speaker played")
    _add_turn_options(replay)

    ask = _command(commands, "ask", "ask:ask", "type a request instead of saying it")
    ask.add_argument("text", nargs="*", metavar="TEXT", help="without it, one turn per input line")
    ask.add_argument("--each", action="store_true", help="make every line a fresh conversation")
    _add_turn_options(ask)

    handlers = _command(commands, "handlers", "context:handlers", "list handlers and arguments")
    handlers.add_argument("--json", action="store_true", help="print each as a JSON Schema tool")

    context = _group(commands.add_parser("context", help="work with grammars"))
    check = _command(context, "check", "context:check", "lint grammars")
    check.add_argument("files", nargs="*", type=Path, metavar="YAML", help="default: the installed")

    models = _group(commands.add_parser("models", help="work with the keyless engines' models"))
    _command(models, "fetch", "models:fetch", "download and prepare the configured models")
    _command(models, "list", "models:show", "list the models that can be configured")
    return root


def _group(parent: ArgumentParser) -> Any:
    return parent.add_subparsers(required=True, metavar="COMMAND")


def _command(group: Any, name: str, target: str, summary: str) -> ArgumentParser:
    command: ArgumentParser = group.add_parser(
        name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
    )
    command.set_defaults(command=target)
    return command


def _add_turn_options(command: ArgumentParser) -> None:
    command.add_argument("--context", type=Path, metavar="YAML", help="use only this grammar")
    command.add_argument(
        "--dry-run", action="store_true", help="understand, but do and say nothing"
    )
    command.add_argument("--json", action="store_true", help="print one JSON event per line")
