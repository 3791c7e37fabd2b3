"""Every query, mutation, route and command, at 1,000 and at 100,000 entries."""
