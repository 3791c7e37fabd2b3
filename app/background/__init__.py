"""The work that goes on beside requests."""
