"""A webhook over real TLS, and one that uses up its retries."""

import ssl

import pytest
from standardwebhooks import Webhook

from services.core import outbound
from tests.core.test_hosted_postgres import certify
from tests.deliveries.test_webhooks import hook
from tests.support.client import eventually
from tests.support.queue import drained, rows
from tests.support.receivers import Receiver, skip_time

pytestmark = pytest.mark.tasks


@pytest.fixture
def contexts(tmp_path, monkeypatch):
    """A server's TLS with a certificate that the gateway trusts, and with one that it does not."""
    made = []
    for name in ("trusted", "stranger"):
        key, certificate = certify(tmp_path, name)
        made.append(ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
        made[-1].load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "trusted.crt"))
    outbound.certificates.cache_clear()
    yield made
    outbound.certificates.cache_clear()


async def test_https_reaches_only_a_receiver_whose_certificate_is_trusted(contexts, launch):
    gateway = await launch(webhooks={"allow_private": True, "retry_seconds": [0]})
    async with Receiver().running(contexts[0]) as known, Receiver().running(contexts[1]) as other:
        good, bad = [await hook(gateway, each.url) for each in (known, other)]
        await gateway.editor.create("Tides")
        ended = {row["destination"]: row["status"] for row in await drained(gateway)}
    assert ended == {good["destination"]: "DONE", bad["destination"]: "FAILED"}
    (call,) = known.calls
    assert Webhook(good["secret"]).verify(call.body, call.headers)["type"] == "entry.published"
    assert other.calls == []


async def test_a_delivery_waits_out_each_retry_and_then_fails(serve, launch):
    receiver = await serve(Receiver())
    receiver.script = [503] * 3
    gateway = await launch(webhooks={"allow_private": True, "retry_seconds": [600, 3600]})
    await hook(gateway, receiver.url)
    await gateway.editor.create()

    async def after(attempts):
        async def is_noted():
            return [row for row in await rows(gateway) if len(row["history"]) == attempts]

        (row,) = await eventually(is_noted)
        assert len(receiver.calls) == attempts
        return row["status"]

    assert await after(1) == "PENDING"
    skip_time(gateway, minutes=20)
    assert await after(2) == "PENDING"
    skip_time(gateway, hours=2)
    assert await after(3) == "FAILED"
    assert len({call.headers["webhook-id"] for call in receiver.calls}) == 1
