"""`deskvoice console` and `deskvoice stats`."""

import json
import sys
from argparse import Namespace

from agent import paths
from agent.cli.desk import open_desk
from agent.errors import DeskvoiceError
from agent.service.client import request


def console(arguments: Namespace) -> None:
    if (reply := request(paths.home(), "Pair", renew=arguments.new_token)) is None:
        raise DeskvoiceError("the service is not running")
    print(reply["address"])
    if reply["lan"] and sys.stdout.isatty():
        import segno

        segno.make(reply["address"]).terminal(compact=True)


def stats(arguments: Namespace) -> None:
    with open_desk() as desk:
        medians = desk.request("Stats")
    if arguments.json:
        print(json.dumps(medians))
        return
    if not medians:
        print("There have been no jobs.")
        return
    stages = list(next(iter(medians.values())))
    print(f"{'median seconds':<15}", *(f"{how:>10}" for how in medians))
    for stage in stages:
        values = ("-" if each[stage] is None else each[stage] for each in medians.values())
        print(f"{stage:<15}", *(f"{value:>10}" for value in values))
