"""The `deskvoice` command. A command's module is imported only when it runs, to start quickly."""

import importlib
import logging
import os
import sys
from collections.abc import Sequence

from agent import access_key
from agent.cli.arguments import parser
from agent.errors import DeskvoiceError


def main(argv: Sequence[str] | None = None) -> int:
    arguments = parser().parse_args(argv)
    logging.basicConfig(format="deskvoice: %(message)s")
    # NumPy's BLAS would start a spinning thread for each core, and nothing here needs them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    access_key.take_from_environment()
    module, function = arguments.command.split(":")
    try:
        command = getattr(importlib.import_module(f"agent.cli.{module}"), function)
        return int(command(arguments) or 0)
    except DeskvoiceError as error:
        print("deskvoice:", " ".join(str(error).splitlines()), file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
