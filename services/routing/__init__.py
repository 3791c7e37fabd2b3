"""From an entry or item to the channel log, and from there to subscribers and Redis."""
