"""English as it is spoken: words, numbers, lengths of time and clauses."""
