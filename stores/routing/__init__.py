"""Channels, their log, and the items in it."""
