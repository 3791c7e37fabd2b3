"""The queue of all that goes to the outside: filling it, sending it and mending it."""
