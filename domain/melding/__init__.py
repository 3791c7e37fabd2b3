"""Reporting publications to a melding endpoint."""
