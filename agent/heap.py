"""Keeps glibc from holding on to memory that the models have freed. Elsewhere it does nothing."""

import ctypes

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_LARGE = 4_000_000  # bytes
_LIBC = ctypes.CDLL(None)


def share() -> None:
    """One heap for all threads, so that what one model frees the next can use."""
    if hasattr(_LIBC, "mallopt"):
        _LIBC.mallopt(_M_ARENA_MAX, 1)
        _LIBC.mallopt(_M_MMAP_THRESHOLD, _LARGE)  # which would otherwise creep up to 32 MB


def trim() -> None:
    if hasattr(_LIBC, "malloc_trim"):
        _LIBC.malloc_trim(0)
