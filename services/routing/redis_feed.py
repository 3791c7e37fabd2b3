"""Feeding the channel log to Redis, for consumers that use plain pub/sub or Streams."""

from bisect import bisect
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import orjson
from redis.asyncio import RedisCluster

from domain.content.classification import whole_seconds
from domain.core.actors import OPERATOR
from domain.routing.channels import Message, MessageKind
from domain.routing.intake import is_entry_id
from domain.routing.settings import RoutingConfig
from services.content.product import Product, UnitOfWork
from services.core.redis_client import RedisClient
from services.publishing import catching_up
from services.routing import router
from stores.core.database import Connection
from stores.core.state import StateStore
from stores.routing.channel_log import ChannelLogStore
from stores.routing.items import ItemStore

CURSOR = "redis"
BATCH = 6000
BATCH_BYTES = 16 * 2**20
SCRIPT_BYTES = 6 * 2**20
"""Redis writes to no consumer while a script runs, and drops one whose buffer grows too large."""

# Redis notes what it has been fed in the same step, so a resend after a crash is harmless.
# Each item's JSON crosses the wire once, however many channels it goes to.
_SEND = """
local fed = redis.call('GET', KEYS[1]) or '0'
local streams, length = ARGV[2], ARGV[3]
redis.call('ZREMRANGEBYSCORE', KEYS[2], 0, ARGV[4])
local ok, failure = pcall(function()
    for _, send in ipairs(cjson.decode(ARGV[1])) do
        local position, channel, opening, n, is_entry = unpack(send)
        if tonumber(position) > tonumber(fed) then
            local text = opening .. ARGV[4 + n]
            if streams ~= '' then
                redis.call('XADD', streams .. channel, 'MAXLEN', '~', length, '*',
                    'position', position, 'message', text)
            end
            redis.call('PUBLISH', channel, text)
            fed = position
            if is_entry then redis.call('ZADD', KEYS[2], position, position) end
        end
    end
end)
redis.call('MSET', KEYS[1], fed, KEYS[3], ARGV[4])
if not ok then error(failure) end
"""


class _Send(NamedTuple):
    position: int
    channel: str
    opening: bytes
    """Takes the place of the first byte of `json`."""
    json: bytes
    is_entry: bool = False


async def start(product: Product) -> None:
    """The first time that Redis is set up, begin at the end of the log, not with its past."""
    async with product.transaction(OPERATOR) as unit:
        if await product.store(StateStore).cursor(unit.conn, CURSOR) is None:
            end = await product.store(ChannelLogStore).end(unit.conn)
            await product.store(StateStore).advance_cursor(unit.conn, CURSOR, end)


async def feed_batch(product: Product, redis: RedisClient) -> bool:
    """Send the next messages. Returns whether more may wait."""
    async with product.transaction(OPERATOR) as unit:
        if not await unit.try_lock(CURSOR):
            return False
        position = await product.store(StateStore).cursor(unit.conn, CURSOR) or 0
        messages = await product.store(ChannelLogStore).after(unit.conn, position, BATCH)
        if not messages:
            return False
        keys = await keys_of(unit.conn, product)
        notes = redis.pipeline()
        notes.get(keys[0])
        notes.zrange(keys[1], 0, -1)
        notes.get(keys[2])
        fed, entries, last_start = await notes.execute()
        if int(last_start or 0) > position or int(fed or 0) > messages[-1].position:
            # No crash leaves Redis in a later batch: the database was restored from a backup.
            await redis.delete(*keys)
            return True
        sends, reached = await _sends(
            unit, await _that_fit(unit, messages), int(fed or 0), set(map(int, entries))
        )
        for plan, items in _portions(sends):
            await run_script(product, redis, keys, position, plan, items)
        await product.store(StateStore).advance_cursor(unit.conn, CURSOR, reached)
    return reached > position and (len(messages) == BATCH or reached < messages[-1].position)


def _namespace(product: Product) -> str:
    """In a cluster a script reaches one hash slot, and braces put every key in the same."""
    prefix = product.config.prefix
    return f"{{{prefix}}}" if isinstance(product.redis, RedisCluster) else prefix


async def keys_of(conn: Connection, product: Product) -> list[str]:
    """The product's id keeps a new database from inheriting an old one's position."""
    key = f"{_namespace(product)}:fed:{(await product.store(StateStore).get(conn)).id}"
    return [key, f"{key}:entries", f"{key}:start"]


def stream_prefix(product: Product) -> str:
    """Empty if streams are off."""
    streams = product.config.section(RoutingConfig).redis.streams
    return f"{_namespace(product)}:stream:" if streams else ""


async def run_script(
    product: Product,
    redis: RedisClient,
    keys: list[str],
    start: int,
    plan: bytes,
    items: list[bytes],
) -> None:
    length = product.config.section(RoutingConfig).redis.stream_length
    await redis.register_script(_SEND)(keys, [plan, stream_prefix(product), length, start, *items])


async def _that_fit(unit: UnitOfWork, messages: list[Message]) -> list[Message]:
    """Return the first messages, whose items together may be held in memory."""
    sizes = await unit.store(ItemStore).sizes(unit.conn, list({each.item_id for each in messages}))
    totals = list(accumulate(sizes.pop(each.item_id, 0) for each in messages))
    return messages[: bisect(totals, BATCH_BYTES) + 1]


async def _sends(
    unit: UnitOfWork, messages: list[Message], fed: int, sent: set[int]
) -> tuple[list[_Send], int]:
    """Say what to send and up to which position, and note which entries Redis will have had.

    After a crash Redis may be ahead: it has got as far as `fed`, and had the entries in `sent`.
    """
    product, conn = unit.product, unit.conn
    ids = {message.item_id for message in messages}
    await catching_up.within(unit, ids)
    encoded = await router.encoded_items(product, conn, ids)
    entry_ids = list(filter(is_entry_id, ids))
    rows = await product.store(ChannelLogStore).routed(conn, entry_ids) if entry_ids else []
    routed = {(row.item_id, row.channel): row for row in rows}
    before, now = (
        product.config.section(RoutingConfig).redis.channel_prefix,
        whole_seconds(unit.now),
    )

    sends, had, reached = [], [], messages[-1].position
    for message in messages:
        position, json = message.position, encoded.get(message.item_id)
        entry = routed.get((message.item_id, message.channel))
        if message.kind is MessageKind.WITHDRAWN:
            if entry and entry.on_redis:
                notice = orjson.dumps({"id": message.item_id, "channel": message.channel})
                channel = f"{before}{product.config.prefix}:withdrawn"
                sends.append(_Send(position, channel, b"{", notice))
            continue
        due = position > fed and (entry is None or (entry.active and not entry.on_redis))
        if entry and due and not json:
            # It was just hidden. Wait for the router, which withdraws it unless it is back by then.
            router.enqueue(unit, [entry.item_id])
            reached = position - 1
            break
        if json and due:
            channel = before + message.channel
            sends.append(_Send(position, channel, message.opening(now), json, entry is not None))
        if entry and (due or position in sent):
            entry.on_redis = True
            had.append(message)
    if had:
        await product.store(ChannelLogStore).mark_on_redis(conn, had)
    return sends, reached


def _portions(sends: list[_Send]) -> Iterator[tuple[bytes, list[bytes]]]:
    """Yield what each run of the script gets: its list of sends, and the rest of each item."""
    plan: list[object] = []
    numbers: dict[bytes, int] = {}
    size = 0
    for send in sends:
        number = numbers.setdefault(send.json, len(numbers) + 1)
        plan.append(
            [str(send.position), send.channel, send.opening.decode(), number, send.is_entry]
        )
        size += len(send.json)
        if size > SCRIPT_BYTES or send is sends[-1]:
            yield orjson.dumps(plan), [json[1:] for json in numbers]
            plan, numbers, size = [], {}, 0
