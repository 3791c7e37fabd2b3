"""Signing in to the console through a real OpenID provider."""

import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.console.conftest import browser, visits  # noqa: F401
from tests.support.client import Client
from tests.support.processes import free_port, wait_until

pytestmark = [pytest.mark.real, pytest.mark.asyncio(loop_scope="package")]

TOKEN = "JSON.parse(localStorage.getItem('masthead:credentials')).token"


@contextmanager
def provider(port, *arguments):
    command = ["node", Path(__file__).with_name("provider.js"), str(port), *arguments]
    with subprocess.Popen(command) as process:
        try:
            wait_until(lambda: not socket.create_connection(("127.0.0.1", port)).close(), OSError)
            yield
        finally:
            process.terminate()


@pytest.mark.parametrize(("format", "secret"), [("jwt", ""), ("opaque", ""), ("opaque", "s3cret")])
async def test_a_person_signs_in_and_stays_signed_in(visits, format, secret):  # noqa: F811
    issuer = f"http://127.0.0.1:{(port := free_port())}"
    settings = {"issuer": issuer, "audience": "masthead", "client_id": "console"}
    settings |= {"roles": {"desk": "editor"}, "client_secret": secret or None}
    gateway = await visits.launch(oidc=settings | {"person_claim": "account"})
    await gateway.editor.create("Ferries")
    visits.origins.append(issuer)
    with provider(port, f"{visits.origins[0]}/console", format, secret):
        tab = await visits.open(screen="releases")
        await tab.press("Use single sign-on")
        await tab.page.get_by_placeholder("login").fill("desk")
        await tab.page.get_by_placeholder("password").fill("any")
        await tab.press("Sign-in")
        await tab.press("Continue")
        await tab.sees("Desk · editor")
        first = await tab.page.evaluate(TOKEN)

        await tab.page.wait_for_timeout(1100)  # an ID token of the same second would be the same
        await tab.page.clock.set_system_time(time.time() + 290)
        await tab.follow("Entries")
        await tab.sees("Ferries")
        renewed = await tab.page.evaluate(TOKEN)
        assert renewed != first
        for token in (first, renewed):
            assert await Client(gateway.http, token)("{ viewer { isPerson } }") == {
                "isPerson": True
            }
    visits.excuse("status of 404")  # the provider has no icon
