"""The example front end, built and run against a real server."""

import asyncio
import os
import re
import shutil
from contextlib import asynccontextmanager

import httpx
import pytest

from tests.support import files
from tests.support.cases import ROOT
from tests.support.client import eventually
from tests.support.gateway import http_client
from tests.support.processes import free_port

EXAMPLE = ROOT / "examples/front-end"
pytestmark = [pytest.mark.port, pytest.mark.tasks]


@asynccontextmanager
async def front_end(folder, port, **variables):
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("node_modules", "dist"))
    (folder / "node_modules").symlink_to(EXAMPLE / "node_modules")
    env = os.environ | variables | {"ASTRO_TELEMETRY_DISABLED": "1"}
    build = await asyncio.create_subprocess_exec("npm", "run", "build", cwd=folder, env=env)
    assert await build.wait() == 0
    env |= {"HOST": "127.0.0.1", "PORT": str(port)}
    server = await asyncio.create_subprocess_exec(
        "node", "dist/server/entry.mjs", cwd=folder, env=env
    )
    try:
        async with http_client(f"http://127.0.0.1:{port}") as http:

            async def answers():
                try:
                    return (await http.get("/")).is_success
                except httpx.ConnectError:
                    return False

            await eventually(answers, 30)
            yield http
    finally:
        server.terminate()
        await server.wait()


async def test_the_example_front_end(launch, tmp_path):
    origin = f"http://127.0.0.1:{(port := free_port())}"
    gateway = await launch(
        languages=["en", "fr"],
        preview_url=origin + "/preview?token={token}",
        webhooks={"allow_private": True},
    )
    editor, picture = gateway.editor, await files.upload(gateway.editor)
    for n in range(10):
        await editor.create(f"Older {n}")
    body = f"![A harbour](media:{picture})"
    entry = await editor.create("Tides <b>", slug="tides", body=body, terms=[{"name": "Sea"}])
    french = {"entryId": entry["id"], "language": "fr", "content": {"title": "Marées"}}
    await editor.mutate("createTranslation", **french, publish=True)
    hook = await gateway.admin.mutate("createWebhook", "secret", url=f"{origin}/webhook")
    variables = {"MASTHEAD_URL": str(gateway.http.base_url), "WEBHOOK_SECRET": hook["secret"]}

    async with front_end(tmp_path / "site", port, **variables) as http:

        async def titles(path):
            return re.findall(r"<h2><a [^>]*>(.*?)</a>", (await http.get(path)).text)

        assert (await titles("/"))[:2] == ["Tides &lt;b&gt;", "Older 9"]
        (older,) = re.findall(r'rel="next" href="([^"]*)"', (await http.get("/")).text)
        assert await titles(f"/{older}") == ["Older 0"]
        assert await titles("/fr/") == await titles("/fr/?tag=sea") == ["Marées"]
        page = (await http.get("/posts/tides")).text
        assert 'href="/fr/posts/marees" hreflang="fr"' in page
        (source,) = re.findall(r'<img src="([^"]*)"[^>]* alt="A harbour"', page)
        assert await files.status(gateway.anonymous, source) == 200

        entry = await editor.save(entry, title="Spring tides", slug="spring", publish=False)
        link = await editor.mutate("createPreviewLink", "url", entryId=entry["id"], revision=2)
        preview = await http.get(link["url"])
        assert "<h1>Spring tides</h1>" in preview.text
        assert preview.headers["cache-control"] == "no-store"
        assert (await http.get("/preview?token=x")).status_code == 404
        assert (await http.get("/posts/spring")).status_code == 404
        assert (await http.post("/webhook", json={"data": {"keys": []}})).status_code == 401

        # Only the webhook can end what is cached by now.
        await editor.mutate("publish", entryId=entry["id"], revision=2)

        async def refreshed():
            return (await titles("/"))[0] == "Spring tides"

        await eventually(refreshed)
        assert (await http.get("/posts/tides")).headers["location"] == "/posts/spring"
        assert (await http.get("/posts/spring")).status_code == 200
