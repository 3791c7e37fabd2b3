"""Every screen under axe, on a desk and on a phone, and a day's work by keyboard alone."""

from pathlib import Path

import pytest
from playwright.async_api import expect

from tests.content.test_nested_fields import FLOUR, RECIPE
from tests.support.files import upload

pytestmark = pytest.mark.asyncio(loop_scope="package")

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
# GraphiQL, in its frame, is not this project's to mend.
FINDINGS = """async () => {
  const options = { iframes: false, preload: false, resultTypes: ["violations"] };
  const { violations } = await axe.run(options);
  const wide = [...document.querySelectorAll("html, main, dialog, .table")].filter(
    (each) => each.scrollWidth > each.clientWidth + 1,
  );
  return [
    ...violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 150)}`),
    ...wide.map((each) => `${each.localName} scrolls sideways`),
  ];
}"""
DESK = {"width": 1280, "height": 720}, "light"
PHONE = {"width": 360, "height": 740}, "dark"


@pytest.mark.skipif(not AXE.exists(), reason="scripts/check-console installs axe-core")
@pytest.mark.timeout(300)
async def test_axe_finds_nothing_and_nothing_overflows(visits):
    fields = RECIPE | {"photo": {"type": "media"}}
    gateway = await visits.launch(languages=["en", "fr"], types={"post": {"fields": fields}})
    editor, file = gateway.editor, await upload(gateway.editor, name="gull.jpg")
    entry = await editor.create(
        "Unbroken" * 12,
        body=f"# Tides\n\nA **high** [one](/a).\n\n![A gull](media:{file})\n\n- `06:10`",
        terms=[{"name": "Harbour"}],
        fields={"ingredients": [FLOUR], "sections": [{"_shape": "prose", "text": "Mix."}]},
    )
    of_entry = {"entryId": entry["id"]}
    french = await editor.mutate("createTranslation", "id", **of_entry, language="fr")
    await editor.save(entry, summary="Changed", publish=False)
    await editor.mutate("submitForReview", **of_entry, revision=2)
    await editor.mutate("scheduleUnpublish", "id", **of_entry, at="2099-01-01T00:00:00Z")
    members = [of_entry | {"revision": 2}]
    release = await editor.mutate("createRelease", "id", name="Spring", members=members)
    await editor.mutate("setRedirect", "path", path="/old", **of_entry)
    await gateway.admin.mutate("createChannel", "id", name="Desk", slug="d", redisChannel="d")
    tab = await visits.open(gateway.admin)
    page, found = tab.page, []
    await page.evaluate(AXE.read_text())

    async def check(name):
        await expect(page.locator(".loading")).to_have_count(0)
        for size, scheme in (PHONE, DESK):
            await page.set_viewport_size(size)
            await page.emulate_media(color_scheme=scheme)
            found.extend(f"{name}, {scheme}: {each}" for each in await page.evaluate(FINDINGS))

    links = await page.get_by_role("navigation").get_by_role("link").all()
    screens = {(await link.get_attribute("href"))[2:]: [] for link in links} | {
        "schedule/calendar": [],
        "channels/d": [],
        f"media/{file}": [],
        f"releases/{release['id']}": [],
        f"entries/{french['id']}": ["Details", "History"],
        f"entries/{entry['id']}": [
            "Link",
            "Insert a block",
            "Publish",
            "Purge",
            "Fields",
            "Choose a file",
        ],
    }
    for screen, buttons in screens.items():
        await page.evaluate(
            "async (hash) => { location.hash = hash; await new Promise(requestAnimationFrame) }",
            f"#/{screen}",
        )
        await page.locator("h1").first.wait_for(state="attached")
        await check(screen)
        for button in buttons:
            await tab.press(button)
            if button not in {"Details", "History", "Fields"}:
                await tab.dialog.wait_for()
            await check(button)
            await page.keyboard.press("Escape")
    assert not found, "\n".join(found)


async def test_writing_and_publishing_by_keyboard_alone(visits):
    gateway = await visits.launch()
    tab = await visits.open(gateway.editor, "entries")
    keys = tab.page.keyboard

    async def reach(control, key="Tab"):
        await control.wait_for()
        for _ in range(40):
            if await control.evaluate("(control) => control === document.activeElement"):
                return
            await keys.press(key)
        raise AssertionError(f"{key} does not reach {control}")

    await reach(tab.button("New entry"))
    await keys.press("Enter")
    await keys.type("Tides\n")
    await reach(tab.button("Bold"))
    await reach(tab.button("Quote"), "ArrowRight")
    await keys.press("Enter")
    await keys.type("High at noon.")
    await reach(tab.button("Publish"), "Shift+Tab")
    await keys.press("Enter")
    await expect(tab.region("Afterwards")).to_contain_text("Readers get revision 2")
    await reach(tab.dialog.get_by_role("button", name="Publish"))
    await keys.press("Enter")
    await tab.sees("Revision 2 is live")
    feed = await gateway.anonymous("{ feed { nodes { title body } } }")
    assert feed["nodes"] == [{"title": "Tides", "body": "> High at noon."}]
