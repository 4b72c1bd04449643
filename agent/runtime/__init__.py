"""Owns when things happen: a pure state machine, and the threads that carry out its actions."""
