"""Changing what is live: now, at a set time, or many entries together."""
