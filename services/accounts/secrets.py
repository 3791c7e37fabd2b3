"""The secrets of tokens, sessions and links. Only their hashes are stored."""

import secrets
from hashlib import sha256


def new_secret(kind: str) -> str:
    return f"{kind}_{secrets.token_urlsafe(32)}"


def hashed(secret: str) -> bytes:
    # It holds 256 random bits, so a slow hash would add nothing.
    return sha256(secret.encode(errors="replace")).digest()
