"""Hashing passwords with Argon2id, on one thread of low priority."""

import asyncio
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from domain.accounts.credentials import checked_password, password_bytes

_HASHER = PasswordHasher(time_cost=2, memory_cost=19 * 1024, parallelism=1)


def _yield_to_readers() -> None:
    if sys.platform == "linux":  # elsewhere it would slow the whole process
        with suppress(OSError):
            os.nice(5)


_THREAD = ThreadPoolExecutor(1, "passwords", _yield_to_readers)


async def hash_of(password: str) -> str:
    given = password_bytes(checked_password(password))
    return await asyncio.wrap_future(_THREAD.submit(_HASHER.hash, given))


async def matches(hash: str | None, password: str) -> bool:
    """It takes as long without a hash, so that the time does not tell who has an account."""
    return await asyncio.wrap_future(_THREAD.submit(_verify, hash, password_bytes(password)))


def _verify(hash: str | None, password: bytes) -> bool:
    if hash is None:
        _HASHER.hash(password)
        return False
    try:
        return _HASHER.verify(hash, password)
    except VerificationError:
        return False
