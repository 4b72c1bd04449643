"""Makes a Raspberry Pi boot into deskvoice, and undoes that."""
