"""Decides what a request means and what may be done about it. Nothing here does I/O."""
