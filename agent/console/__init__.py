"""The web pages on which work is checked. `run` serves them, and they load nothing else."""
