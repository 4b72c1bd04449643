"""The keyless engines' models: which there are, and getting them onto this machine."""
