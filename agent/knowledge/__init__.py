"""What the device knows that the LLM does not: what it was told, and the owner's documents."""
