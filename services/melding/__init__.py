"""Reporting publications to a melding endpoint: our own, and those in an lblod triplestore."""
