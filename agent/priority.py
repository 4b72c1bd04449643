"""Keeps chores out of the way of listening."""

import os
import sys


def run_last() -> None:
    """For the calling thread. Only on Linux has each thread a priority of its own."""
    if sys.platform == "linux":
        os.nice(19)
