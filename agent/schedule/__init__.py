"""Timers, alarms and reminders: how they are kept, and when they ring."""
