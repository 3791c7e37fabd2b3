"""The editor console's settings."""

from domain.validation import Model


class ConsoleConfig(Model):
    enabled: bool = True
