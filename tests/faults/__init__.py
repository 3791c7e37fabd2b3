"""Three servers under mixed load while processes are killed and services restart."""
