"""The GraphQL types, and the executor that runs operations on them."""

from schema import enums as enums  # names the enums before any type uses them
