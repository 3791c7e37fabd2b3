"""Media that entries refer to."""
