"""EXPLAIN on every statement that the stores hold, against large tables."""

import json
from itertools import combinations

from sqlalchemy import ARRAY, JSON, Boolean, DateTime, Float, Integer, LargeBinary, Numeric, Uuid
from sqlalchemy.dialects.postgresql import TSVECTOR

from app.wiring import stores_of
from stores import migrations
from stores.core.sql import Statement
from stores.publishing.listings import ListingStore
from stores.reading.site import SiteStore
from stores.routing.channel_history import ChannelHistoryStore
from stores.search.finder import FinderStore
from tests.support.gateway import connect_once

ROWS = 5000
RANGE = 'test_["range",["value_0","value_1","value_2"]]'
SMALL = {"product", "cursors", "tokens", "channels", "webhooks", "destinations", "tallies"}
SMALL |= {
    "horizons",
    "changes",
    "settings",
    "strays",
    "rebuilds",
    "people",
}  # a row for each channel, and queues that are kept empty
WHOLE_TABLE = {
    *("TermStore.by_name.count", "ReleaseStore.newest.count", "ReleaseStore.newest_in_scope.count"),
    *("SubmissionStore.queue.count", "RejectionStore.newest.count"),
    *("TermStore.of_vocabulary", "RebuildStore.left", "RebuildStore.clear"),
    *("RebuildStore.list", "RebuildStore.slugs", "RebuildStore.paths"),
    *("RebuildStore.relabel", "RebuildStore.sensitive"),
    *("OriginalStore.placed", "OriginalStore.incomplete", "FileUseStore.library.count"),
    *(f"PathStore.some_redirects.{part}" for part in ("first", "later", "count")),
    *("TranslationStore.languages", "TranslationStore.relabel", "BacklogStore.measure"),
}
"""Statements whose job is to count, clear, search or list a whole table."""
_VALUES = [
    (ARRAY, "array[n::text]"),
    (JSON, "'{}'"),
    (TSVECTOR, "n::text::tsvector"),
    (Boolean, "n % 2 = 0"),
    (DateTime, "now() - n * interval '1 minute'"),
    (Uuid, "gen_random_uuid()"),
    (LargeBinary, "n::text::bytea"),
    (Integer | Numeric | Float, "n"),
    (object, "n::text"),
]


def statements(holder, name):
    if isinstance(holder, Statement):
        yield name, holder
    elif isinstance(holder, dict | list | tuple):
        for each in holder.values() if isinstance(holder, dict) else holder:
            yield from statements(each, name)
    elif type(holder).__name__.endswith(("Store", "Paged")):
        for key, each in vars(holder).items():
            yield from statements(each, f"{name}.{key.lstrip('_')}".lstrip("."))


def on_demand(stores):
    """The statements that are built for each mix of filters."""

    def mixes(*names):
        return [mix for size in range(len(names) + 1) for mix in combinations(names, size)]

    found = [mix for mix in mixes("type", "text", "tags_0", RANGE) if mix]
    indexed = [mix for mix in found if {"text", "tags_0"} & set(mix)]
    built = {
        "feed": [
            stores[ListingStore]._pages(mix, 20) for mix in mixes("term", "vocabulary", "type")
        ],
        "feed count": [
            stores[ListingStore]._count(mix) for mix in mixes("term", "vocabulary", "type")
        ],
        "site": [
            stores[SiteStore]._slice(mix)
            for mix in [
                (),
                ("type",),
                ("term", "vocabulary"),
                ("language",),
                ("period",),
                ("tags",),
            ]
        ],
        "site indexes": [stores[SiteStore]._terms((), ()), stores[SiteStore]._periods((), ())],
        "candidates": [stores[FinderStore]._candidates(*mix) for mix in indexed],
        "search": [stores[FinderStore].ranked(*mix) for mix in found if "text" in mix],
        "best": [stores[FinderStore].best(*mix) for mix in found if "text" in mix],
        "filtered feed": [stores[FinderStore].feed(*mix) for mix in found],
        "entries": [
            stores[FinderStore].entries(*mix) for mix in mixes("state", "type", "assignee", "ids")
        ],
        "history": [
            stores[ChannelHistoryStore].newest(*mix)
            for mix in mixes("channel", "item_id", "since", "until")
        ],
    }
    for name, each in built.items():
        yield from statements(each, name)


def unaided(plan, partial, limited=False):
    """Yield the tables that a plan reads from end to end."""
    kind = plan["Node Type"]
    walks_index = kind in {"Index Scan", "Index Only Scan"} and "Index Cond" not in plan
    if kind == "Seq Scan" or (walks_index and not limited and plan["Index Name"] not in partial):
        yield plan["Relation Name"]
    for below in plan.get("Plans", ()):
        yield from unaided(below, partial, kind == "Limit" or (limited and kind != "Sort"))


async def test_an_index_lies_under_each_statement(database_url, prefix):
    await migrations.upgrade(database_url, stores_of(prefix).tables)
    stores, conn, found = stores_of(prefix), await connect_once(database_url), {}
    tables = stores.tables.metadata.tables
    large = {name for name in tables if name.removeprefix(f"{prefix}_") not in SMALL}
    partial = {
        i.name
        for t in tables.values()
        for i in t.indexes
        if i.dialect_options["postgresql"]["where"] is not None
    }
    async with conn.transaction():
        await conn.execute("set local session_replication_role = replica")  # no foreign keys
        for name in large:
            columns = [column for column in tables[name].c if not column.identity]
            values = [
                next(sql for kind, sql in _VALUES if isinstance(c.type, kind)) for c in columns
            ]
            names = ", ".join(f'"{column.name}"' for column in columns)
            await conn.execute(
                f"insert into {name} ({names}) select {', '.join(values)} "
                f"from generate_series(1, {ROWS}) n; analyze {name}"
            )
        # With no values to go by, the planner guesses at a tenth of a table and would scan it.
        await conn.execute("set local plan_cache_mode = force_generic_plan")
        for way in ("enable_seqscan", "enable_mergejoin", "enable_hashjoin", "jit"):
            await conn.execute(f"set local {way} = off")
        checked = [pair for store in stores for pair in statements(store, type(store).__name__)]
        checked += on_demand(stores)
        for name, statement in checked:
            sql, parameters = statement.compiled
            nulls = f"({', '.join(['null'] * len(parameters))})" if parameters else ""
            await conn.execute(f"prepare checked as {sql}")
            (explained,) = json.loads(
                await conn.fetchval(f"explain (format json) execute checked{nulls}")
            )
            await conn.execute("deallocate checked")
            if scanned := large.intersection(unaided(explained["Plan"], partial)):
                found[name] = scanned
    await conn.close()
    assert len(checked) > 300
    assert sorted(found.keys() - WHOLE_TABLE) == []
