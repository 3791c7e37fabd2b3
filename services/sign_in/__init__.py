"""Telling who is calling."""
