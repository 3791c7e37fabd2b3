"""Entries, their content, and how two versions of it compare and merge."""
