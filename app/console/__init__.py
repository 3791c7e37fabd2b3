"""The editor console: static files that use only the public API."""
