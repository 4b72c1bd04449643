"""`deskvoice run`."""

import signal
import sys
from argparse import Namespace

from agent import paths
from agent.cli.views import service_view
from agent.service.keeper import fork_and_keep
from agent.service.systemd import Notifier


def run(arguments: Namespace) -> int:
    if not Notifier().supervised:
        fork_and_keep()
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, _stop)
    from agent.service.life import Service  # after the fork, which native libraries may not survive

    return Service(paths.home(), service_view().show).run()


def _stop(*_: object) -> None:
    for stop in (signal.SIGTERM, signal.SIGHUP):  # a second must not cut the first one's work short
        signal.signal(stop, signal.SIG_IGN)
    sys.exit(0)
