"""The tutorial, followed to the letter with the real command and a private cluster."""

import asyncio
import json
import re
import subprocess

import pytest
from playwright.async_api import expect

from tests.console.browser import Tab
from tests.core.test_manual import blocks
from tests.support.cases import ROOT
from tests.support.files import picture
from tests.support.processes import Masthead

pytestmark = pytest.mark.asyncio(loop_scope="package")
PAGE = ROOT / "docs/tutorial.md"
ORIGIN = "http://127.0.0.1:8000"


async def publish(tab):
    await tab.press("Publish")
    await tab.answer("Publish")
    await expect(tab.dialog).to_have_count(0)


async def test_from_nothing_to_an_illustrated_site_in_two_languages(browser, tmp_path):
    text = PAGE.read_text()
    labels = iter(re.findall(r"\*\*(.*?)\*\*", text))
    english, french = re.findall(r"\*\*Title\*\* (?:to )?`(.*?)`", text)
    with Masthead(tmp_path) as masthead:
        masthead.run("init")
        (tmp_path / "masthead.toml").write_text(*blocks(PAGE, "toml"))
        server = masthead.start("serve", "--port", 0, stdout=subprocess.PIPE)
        with server.stdout:
            link = (await asyncio.to_thread(server.stdout.readline)).split()[-1].decode()
        origin = link.partition("/console")[0]
        tab = Tab(await browser.new_page())
        await tab.page.goto(link)

        for value in ("The editor", "editor@gazette.example", "a long password"):
            await tab.field(next(labels)).fill(value)
        await tab.page.keyboard.press("Enter")
        await tab.press(next(labels))
        title = {next(labels): english}
        await tab.answer(next(labels), **title)
        await tab.field(next(labels)).press_sequentially("The ships are back.")
        async with tab.page.expect_file_chooser() as chooser:
            await tab.press(next(labels))
        photograph = {"name": "quay.jpg", "mimeType": "image/jpeg", "buffer": picture()}
        await (await chooser.value).set_files(photograph)
        await tab.field("Alt text for quay.jpg").fill("The quay")
        await tab.page.keyboard.press("Enter")
        await expect(tab.region(next(labels))).to_contain_text("too short")
        assert [next(labels), next(labels)] == ["Publish"] * 2
        await publish(tab)

        await tab.follow(next(labels))
        await tab.press(next(labels))
        await expect(tab.region("Source")).to_contain_text("The ships are back.")
        await tab.field(next(labels)).fill(french)
        await publish(tab)
        assert list(labels) == ["Publish", "API"]

        for title, url in zip((english, french), re.findall("<(http.*?)>", text), strict=True):
            await tab.page.goto(url.replace(ORIGIN, origin))
            await expect(tab.page.get_by_role("heading", level=1)).to_have_text(title)
            await expect(tab.page.get_by_alt_text("The quay")).not_to_have_js_property(
                "naturalWidth", 0
            )
        curl = blocks(PAGE, "sh")[-1].replace(ORIGIN, origin)
        answer = await asyncio.to_thread(subprocess.check_output, ["bash", "-c", curl])
        (node,) = json.loads(answer)["data"]["feed"]["nodes"]
        assert (node["title"], node["media"]) == (french, [{"width": 1000, "height": 600}])
