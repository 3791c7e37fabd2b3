"""The queue of what goes to the outside, and its destinations."""
