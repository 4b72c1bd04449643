"""Keeps glibc from holding on to memory that the models have freed. Elsewhere it does nothing."""

import ctypes

_M_ARENA_MAX = -8
_LIBC = ctypes.CDLL(None)


def share() -> None:
    """One heap for all threads, so that what one model frees the next can use."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 1)


def trim() -> None:
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
