"""Other servers: who the product is to them, and which it may call."""
