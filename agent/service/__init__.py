"""The running appliance, and how other commands reach it."""
