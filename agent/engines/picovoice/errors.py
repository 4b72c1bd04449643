"""Sorts the SDKs' errors by what to do about them. Their messages may quote the key, and go."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import Enum, auto

from agent.errors import DeskvoiceError


class Policy(Enum):
    RETRY = auto()
    RETRY_SLOWLY = auto()
    REBUILD = auto()  # the engine is at fault, and a new one may do better
    BAD_INPUT = auto()  # final when the engine is being built; afterwards it fails one turn
    FINAL = auto()


class PicovoiceError(DeskvoiceError):
    def __init__(self, cause: str, policy: Policy = Policy.FINAL) -> None:
        super().__init__(cause)
        self.policy = policy


# Each SDK has its own flat family of classes, which differ only in their prefix.
_BY_SUFFIX = {
    "ActivationError": ("the licence could not be checked; is the device online?", Policy.RETRY),
    "ActivationThrottledError": ("too many licence checks", Policy.RETRY_SLOWLY),
    "ActivationLimitError": ("the licence has reached its limit", Policy.FINAL),
    "ActivationRefusedError": ("the key was refused", Policy.FINAL),
    "InvalidArgumentError": ("the key, model file or input is not valid", Policy.BAD_INPUT),
    "ValueError": ("the key, model file or input is not valid", Policy.BAD_INPUT),
    "IOError": ("a model file cannot be read", Policy.BAD_INPUT),
    "OSError": ("a model file or library cannot be read", Policy.BAD_INPUT),
    "NotImplementedError": ("this processor or model is not supported", Policy.FINAL),
}


@contextmanager
def translated() -> Iterator[None]:
    try:
        yield
    except DeskvoiceError:
        raise
    except Exception as error:
        name = type(error).__name__
        known = (fault for suffix, fault in _BY_SUFFIX.items() if name.endswith(suffix))
        cause, policy = next(known, ("the engine failed", Policy.REBUILD))
        raise PicovoiceError(f"{cause} ({name})", policy) from None
