"""No caller can stop the others. `scripts/bench limits` times the same loads at full size."""

import asyncio
import json
import socket
import unicodedata
from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app import traffic
from domain.content import markdown
from domain.core.text import normalize
from tests.support.client import eventually
from tests.support.gateway import connect_once

pytestmark = pytest.mark.port

MARKS = "a" + "\u0301\u0316" * 60_000
LARGE = "{ feed { nodes { " + " ".join(f"h{n}: html" for n in range(20)) + " } } }"


def post(gateway, stack, query, length=None):
    """Send a request, or its start, on a socket that reads nothing until the test does."""
    peer = stack.enter_context(socket.socket())
    peer.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    peer.connect((gateway.http.base_url.host, gateway.http.base_url.port))
    body = json.dumps({"query": query}).encode()
    head = b"POST /graphql HTTP/1.1\r\nHost: a\r\nConnection: close\r\n"
    head += b"Content-Type: application/json\r\n"
    peer.sendall(head + b"Content-Length: %d\r\n\r\n" % len(body) + body[:length])
    peer.setblocking(False)
    return peer


async def read_all(peer, pause=0):
    received = bytearray()
    try:
        while chunk := await asyncio.get_running_loop().sock_recv(peer, 2**16):
            if (len(received) + len(chunk)) // 2**19 > len(received) // 2**19:
                await asyncio.sleep(pause)
            received += chunk
    except ConnectionResetError:
        pass
    return bytes(received)


@given(st.text(max_size=40))
def test_ordinary_text_is_normalized_as_unicode_says(text):
    long = f"{text[:25]} " * 1000
    assert normalize("NFC", long) == unicodedata.normalize("NFC", long)


async def test_a_heap_of_marks_is_never_sorted_whole(gateway, editor, monkeypatch):
    real, longest = unicodedata.normalize, []

    def watched(form, text):
        longest.append(max(map(len, text.split("\u034f"))) if "\u0316" in text else 0)
        return real(form, text)

    monkeypatch.setattr(unicodedata, "normalize", watched)
    marks = MARKS[:40_000]
    query = "query($s: String!) { publication(slug: $s) { id } resolvePath(path: $s) { status } }"
    assert await gateway.anonymous(query, s=f"/{marks}") == {
        "publication": None,
        "resolvePath": {"status": 404},
    }
    assert await editor("query($s: String) { entry(slug: $s) { id } }", s=marks) is None
    for field in ("slug", "title"):
        assert (await editor.refusal_of("createEntry", content={field: marks}))["status"] in {
            413,
            422,
        }
    await editor.create(body=f"# {marks}")
    assert 0 < max(longest) <= 1000


def test_a_url_before_a_heap_of_brackets_stays_text():
    assert "<a " in markdown.render("(www.a.b/" + ")" * 99).html
    assert markdown.render(text := "www.a.b/" + ")" * 900_000).text == text


async def test_a_list_is_charged_before_it_is_built(gateway, editor):
    root = await editor.mutate("createTerm", "id", name="Root")
    await gateway.sql(
        """insert into {p}_terms select n::text, 'tag', n::text, n::text, null, array[$1], n::text
        from generate_series(1, 200) n""",
        root["id"],
    )
    deep = "children { parent { children { parent { children { id } } } } }"
    assert (await editor.refused(f'{{ term(slug: "root") {{ {deep} }} }}'))[
        "code"
    ] == "request.too_large"


async def test_unread_answers_are_bounded_and_a_slow_reader_finishes(gateway, editor, monkeypatch):
    for name, value in {
        "MAX_HELD_BYTES": 12 * 2**20,
        "CROWDED_STALL_SECONDS": 1.8,
        "STALL_SECONDS": 2,
    }.items():
        monkeypatch.setattr(traffic, name, value)
    held, hold = [], traffic.Traffic.hold
    monkeypatch.setattr(
        traffic.Traffic, "hold", lambda self, n: (hold(self, n), held.append(self.held))
    )
    await editor.create(body="word " * 40_000)
    with ExitStack() as stack:
        slow = asyncio.create_task(read_all(post(gateway, stack, LARGE), pause=0.3))
        await asyncio.sleep(0.1)
        dead = [post(gateway, stack, LARGE) for _ in range(4)]
        assert (await gateway.http.get("/")).is_success
        assert (
            len(json.loads((await slow).partition(b"\r\n\r\n")[2])["data"]["feed"]["nodes"][0])
            == 20
        )
        meter = gateway.traffic
        await eventually(lambda: not meter.held and not meter._large_waiting)
        assert all([len(await read_all(peer)) < 4_000_000 for peer in dead])
    assert 4_000_000 < max(held) <= traffic.MAX_HELD_BYTES


async def test_unfinished_bodies_make_room_and_then_go(launch, monkeypatch):
    monkeypatch.setattr(traffic, "STALL_SECONDS", 0.5)
    gateway = await launch(api={"max_connections": 10})
    with ExitStack() as stack:
        stalled = [post(gateway, stack, "{ __typename }", length=1) for _ in range(30)]
        await asyncio.sleep(0.1)
        assert await gateway.anonymous.is_ready()
        assert (await gateway.http.get("/")).is_success
        assert not any([b"200 OK" in await read_all(peer) for peer in stalled])
    assert gateway.traffic.held == 0


async def test_writers_that_wait_leave_connections_for_readers(
    gateway, editor, database_url, prefix
):
    conn = await connect_once(database_url)
    async with conn.transaction():
        await conn.execute(f"lock table {prefix}_revisions in share mode")
        writes = asyncio.gather(*(editor.create(f"{n}") for n in range(15)))
        await eventually(gateway.product.db.pool.writers.locked)
        assert (await asyncio.wait_for(gateway.http.get("/"), 5)).is_success
    await conn.close()
    assert len(await writes) == 15
