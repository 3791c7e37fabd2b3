"""`scripts/bench everything` prints what slows as the product grows, and then the slowest."""

import argparse
import asyncio
import json
import statistics
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from bench import make_entries
from bench.everything import team_tour, tour
from bench.everything.stopwatch import FIELDS, Stopwatch
from bench.harness import WORK, Postgres, masthead, postgres, print_table
from tests.support.gateway import http_client
from tests.support.item_cluster import stand_in
from tests.support.peers import Ai, Comments, Media, Sources, ulid
from tests.support.receivers import Network, OpenSearch

ROUNDS = 9
PAST = [
    # Each entry has had a delivery, a job, an old path and an ingested item.
    """insert into masthead_deliveries
        (destination, key, event, entry_id, status, created_at, due_at, finished_at)
    select 'opensearch', id, 'x', id, case when n <= {rounds} then 'failed' else 'done' end,
        now(), now(), now()
    from (select id, row_number() over () n from masthead_entries) numbered""",
    """insert into masthead_jobs (id, action, entry_id, revision, run_at, next_at, actor,
        actor_name, created_at, status, attempts)
    select id, 'publish', id, 1, published_at, published_at, owner, '', now(), 'done', 1
    from masthead_entries""",
    """insert into masthead_redirects
    select '/old/' || head_slug, id, 'imported', now() from masthead_entries""",
    """insert into masthead_ingested (id, category, updated_at, outcome, revision, attempts)
    select id, 'news', now(), 'applied', 1, 0 from masthead_entries
    union all select unnest(array{items}), 'news', now(), 'held', 0, 0""",
    """insert into masthead_ai_requests (id, type, base_revision, workflow, input, actor,
        actor_name, actor_role, created_at, next_at, give_up_at, status, faults)
    select 'failed-' || n, 'post', 0, 'a.b', '{{}}', '', '', 3, now(), now(), now(), 'failed', 0
    from generate_series(0, {rounds}) n""",
    # The log has grown by a message a minute.
    """update masthead_messages set created_at =
        now() - ((select max(position) from masthead_messages) - position) * interval '1 minute'""",
    "vacuum full masthead_messages",
    "vacuum analyze",
]


@asynccontextmanager
async def other_services(sources: Sources) -> AsyncIterator[dict[str, str]]:
    """Run a stand-in for each, and give the variables that name them."""
    async with AsyncExitStack() as stack:
        network = await stack.enter_async_context(Network().running())
        servers = {"ingest": sources, "ai": Ai(), "media": Media(), "discussion": Comments()}
        settings = {
            name: {"url": (await stack.enter_async_context(server.running())).url}
            for name, server in (servers | {"opensearch": OpenSearch()}).items()
        }
        settings["ingest"]["categories"] = {"news": {"publish": True}}
        settings["network"], settings["webhooks"] = network.settings, {"allow_private": True}
        settings["routing"] = {"poller": {"url": stack.enter_context(stand_in("opensearch")).url}}
        yield {f"MASTHEAD_{name.upper()}": json.dumps(each) for name, each in settings.items()}


async def time_all(pg: Postgres, entries: int) -> dict[str, float]:
    """Give the median milliseconds of each. No background task runs meanwhile."""
    url, sources, rng = pg.with_entries(entries), Sources(), tour.rng
    for statement in PAST:
        items = [f"itm_{ulid(n)}" for n in range(ROUNDS)]
        pg.sql(statement.format(rounds=ROUNDS, items=items), "product")
    async with other_services(sources) as settings:
        with masthead(url, **settings) as command:
            token = command.token()
            async with http_client(command.serve("--no-tasks").url) as http:
                http.headers["Authorization"] = f"Bearer {token}"
                http.timeout, call = 300, Stopwatch(http, defaultdict(list))
                for n in range(ROUNDS):
                    slug, term = f"entry-{rng.randint(1, entries)}", f"term-{rng.randint(1, 200)}"
                    await tour.read(call, slug, term)
                    await tour.read_channels(call, term)
                    await tour.browse(call, slug, term)
                    await tour.edit(call, n, term)
                    await team_tour.collaborate(call, n, slug, term)
                    await team_tour.use_files(call, n)
                    await team_tour.edit_many(call, n)
                    await tour.administer(call, n)
                    await tour.use_other_services(call, n, sources)
                await call("clearChannelHistory")
            with call.timing("masthead serve, until ready"):
                command.serve("--no-tasks")
            (post := WORK / "post.md").write_text(make_entries.body(rng))
            (export := WORK / "export.jsonl").unlink(missing_ok=True)
            for arguments in (
                *(["check"], ["migrate"], ["schema"], ["reindex"], ["token", "revoke", "alice"]),
                *(["import", post], ["export", export], ["settings", "show"]),
                ["account", "invite", "new@example.org", "--role", "author"],
                ["account", "reset", "new-writer-0@example.org"],
            ):
                await call.command(command, *arguments)
            export.unlink()
        with masthead(url, **settings, MASTHEAD_LANGUAGES='["en", "fr"]') as command:
            await call.command(command, "settings", "apply")
            token = command.token("translator")
            async with http_client(command.serve("--no-tasks").url) as call.http:
                call.http.headers["Authorization"] = f"Bearer {token}"
                for n in rng.sample(range(1, entries), ROUNDS):
                    await team_tour.translate(call, f"entry-{n}")
    missed = FIELDS.keys() - {label.partition("(")[0] for label in call.times}
    assert not missed, f"not timed: {missed}"
    return {name: statistics.median(times) for name, times in call.times.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--large", type=int, default=100_000, help="the entries of the large run")
    size = parser.parse_args().large
    with postgres() as pg:
        small, large = asyncio.run(time_all(pg, 1000)), asyncio.run(time_all(pg, size))
    by_time = sorted(large, key=large.__getitem__, reverse=True)
    grown = [name for name in by_time if large[name] > 2 * small[name] + 1]
    slowest = [name for name in by_time if name not in grown][:12]
    for title, names in (("More than doubled", grown), ("The slowest others", slowest)):
        rows = [[name, f"{small[name]:.1f}", f"{large[name]:.1f}"] for name in names]
        print_table([f"{title}, ms", "1,000 entries", f"{size:,} entries"], rows)
        print()
    medians = (f"{statistics.median(each.values()):.1f}" for each in (small, large))
    print(f"{len(large)} cases. The median one takes {' and '.join(medians)} ms.")


main()
