"""Letting a client send a mutation again after a lost answer, without its happening twice."""

import asyncio
import hmac
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from domain.core.actors import Actor, Role
from domain.core.config import CoreConfig
from domain.core.errors import Conflict, Invalid, Unavailable
from services.core.product import Product
from services.core.unit_of_work import IdempotencyClaim, KeyedActor
from stores.core.idempotency import IdempotencyRecord, IdempotencyStore

KEPT = timedelta(days=1)
MAX_KEY = 200
ANSWER_WAIT = 1
"""Seconds that a repeat waits for the first call, which has committed, to store its answer."""
_NONCE = 12


async def once(
    product: Product[CoreConfig],
    actor: Actor,
    key: bytes,
    request: bytes,
    run: Callable[[Actor], Awaitable[bytes]],
) -> bytes:
    """Run the mutation and return its answer, or return the answer that it gave before.

    The key is recorded in the mutation's own transaction, so a refused one uses up no key.
    """
    actor.require(Role.READER)
    if not 0 < len(key) <= MAX_KEY:
        raise Invalid("Idempotency-Key", f"Give 1 to {MAX_KEY} characters.")

    def derive(purpose: bytes) -> bytes:
        return hmac.digest(key, actor.id.encode() + b"\0" + purpose, "sha256")

    # An answer may hold a secret, or text that is purged later: only the key's holder can read it.
    cipher = AESGCM(derive(b"answer"))
    ours = IdempotencyClaim(
        IdempotencyRecord(derive(b"id"), derive(b"request" + request), product.now())
    )
    if not await product.read(product.store(IdempotencyStore).get, ours.record.id):
        answer = await run(KeyedActor(actor.id, actor.name, actor.role, ours, scope=actor.scope))
        if ours.committed:
            nonce = secrets.token_bytes(_NONCE)
            ours.record.answer = nonce + cipher.encrypt(nonce, answer, None)
            with suppress(Unavailable):
                await product.write(product.store(IdempotencyStore).update, ours.record)
        if not ours.taken:
            return answer
    stored = await _earlier_answer(product, ours.record)
    return cipher.decrypt(stored[:_NONCE], stored[_NONCE:], None)


async def _earlier_answer(product: Product[CoreConfig], ours: IdempotencyRecord) -> bytes:
    for _ in range(10):
        earlier = await product.read(product.store(IdempotencyStore).get, ours.id) or ours
        if earlier.request != ours.request:
            raise Conflict("idempotency.key_reused", "This key was used for another request.")
        if earlier.answer:
            return earlier.answer
        await asyncio.sleep(ANSWER_WAIT / 10)
    message = "This mutation took effect, but its answer was lost. Read the result back."
    raise Conflict("idempotency.already_applied", message, entryId=earlier.entry_id)


async def prune(product: Product[CoreConfig]) -> None:
    await product.write(product.store(IdempotencyStore).prune, product.now() - KEPT)
