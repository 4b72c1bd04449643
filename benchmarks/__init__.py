"""deskvoice beside its peers, on the same audio. docs/performance.md has the method."""
