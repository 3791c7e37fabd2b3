"""Feeding the channel log to Redis, for consumers that use plain pub/sub."""

import orjson
from redis.asyncio import Redis

from domain.actors import OPERATOR
from domain.routing.channels import Message, MessageKind
from services import router
from services.product import Product, Unit

CURSOR = "redis"
BATCH = 500

# Redis notes how far it has been fed in the same step, so a resend after a crash is harmless.
_SEND = """
local fed = tonumber(redis.call('GET', KEYS[1]) or 0)
for i = 1, #ARGV, 3 do
    if tonumber(ARGV[i]) > fed then
        redis.call('PUBLISH', ARGV[i + 1], ARGV[i + 2])
        fed = tonumber(ARGV[i])
    end
end
redis.call('SET', KEYS[1], string.format('%d', fed))
"""


async def start(product: Product) -> None:
    """The first time that Redis is set up, begin at the end of the log, not with its past."""
    async with product.transaction(OPERATOR) as unit:
        if await product.state.cursor(unit.conn, CURSOR) is None:
            end = await product.channel_log.end(unit.conn)
            await product.state.advance_cursor(unit.conn, CURSOR, end)


async def feed_batch(product: Product, redis: Redis) -> bool:
    """Send the next messages. Returns whether more may wait."""
    async with product.transaction(OPERATOR) as unit:
        if not await product.state.try_lock(unit.conn, CURSOR):
            return False
        position = await product.state.cursor(unit.conn, CURSOR) or 0
        messages = await product.channel_log.after(unit.conn, position, BATCH)
        if not messages:
            return False
        # The product's id keeps a new database from inheriting an old one's position.
        key = f"{product.config.prefix}:fed:{(await product.state.get(unit.conn)).id}"
        await redis.register_script(_SEND)([key], await _arguments(unit, messages))
        await product.state.advance_cursor(unit.conn, CURSOR, messages[-1].position)
    return len(messages) == BATCH


async def _arguments(unit: Unit, messages: list[Message]) -> list[int | str | bytes]:
    """List each message's position, channel and text, and note what Redis will have had."""
    product, conn = unit.product, unit.conn
    ids = list({message.item_id for message in messages})
    items = await router.current_items(product, conn, ids)
    shared = {item_id: item.message() for item_id, item in items.items()}
    routed = {
        (row.item_id, row.channel): row for row in await product.channel_log.routed(conn, ids)
    }

    arguments: list[int | str | bytes] = []
    sent = []
    for message in messages:
        row = routed[message.item_id, message.channel]
        if message.kind is MessageKind.WITHDRAWN:
            notice = orjson.dumps({"id": message.item_id, "channel": message.channel})
            arguments += [message.position, f"{product.config.prefix}:withdrawn", notice]
        elif row.active and not row.on_redis and message.item_id in shared:
            payload = orjson.dumps(message.payload(shared[message.item_id]))
            arguments += [message.position, message.channel, payload]
            row.on_redis = True
            sent.append(message)
    await product.channel_log.mark_on_redis(conn, sent)
    return arguments
