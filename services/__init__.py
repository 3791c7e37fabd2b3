"""Use cases: each checks the permission and owns one transaction."""
