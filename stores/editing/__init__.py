"""Entries and all that editors keep with them."""
