"""Owns when things happen: a pure state machine, and the threads that carry out its actions."""

MAX_TEXT = 2000  # characters in a typed request
