"""Bringing an archive in, and giving it back."""
