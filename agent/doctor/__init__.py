"""Checks the device. Every finding that is not good comes with its remedy."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    subject: str
    verdict: Literal["ok", "warn", "fail", "skip"]
    detail: str
    remedy: str = ""
