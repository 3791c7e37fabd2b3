"""Letting a client send a mutation again after a lost answer, without its happening twice."""

import asyncio
import hmac
import secrets
from collections.abc import Awaitable, Callable
from contextlib import suppress
from datetime import timedelta

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from domain.actors import Actor, Role
from domain.errors import Conflict, Invalid, Unavailable
from services.product import Product, Ticket, ticket
from stores.receipts import Receipt

KEPT = timedelta(days=1)
MAX_KEY = 200
ANSWER_WAIT = 1
"""Seconds that a repeat waits for the first call, which has committed, to store its answer."""
_NONCE = 12


async def once(
    product: Product, actor: Actor, key: bytes, request: bytes, run: Callable[[], Awaitable[bytes]]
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
    ours = Ticket(Receipt(derive(b"id"), derive(b"request" + request), product.now()))
    if not await product.read(product.receipts.get, ours.receipt.id):
        reset = ticket.set(ours)
        try:
            answer = await run()
        finally:
            ticket.reset(reset)
        if ours.committed:
            nonce = secrets.token_bytes(_NONCE)
            ours.receipt.answer = nonce + cipher.encrypt(nonce, answer, None)
            with suppress(Unavailable):
                await product.read(product.receipts.update, ours.receipt)
        if not ours.taken:
            return answer
    stored = await _earlier_answer(product, ours.receipt)
    return cipher.decrypt(stored[:_NONCE], stored[_NONCE:], None)


async def _earlier_answer(product: Product, ours: Receipt) -> bytes:
    for _ in range(10):
        earlier = await product.read(product.receipts.get, ours.id) or ours
        if earlier.request != ours.request:
            raise Conflict("idempotency.key_reused", "This key was used for another request.")
        if earlier.answer:
            return earlier.answer
        await asyncio.sleep(ANSWER_WAIT / 10)
    message = "This mutation took effect, but its answer was lost. Read the result back."
    raise Conflict("idempotency.already_applied", message, entryId=earlier.entry_id)


async def prune(product: Product) -> None:
    await product.read(product.receipts.prune, product.now() - KEPT)
