"""Which channels an item goes to, and the message that they get."""
