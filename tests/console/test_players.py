"""A video's player in a real browser. Every request to its host is answered by the test."""

import pytest

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_a_player_loads_on_a_click_and_not_before(visits, browser):
    gateway = await visits.launch()
    await gateway.editor.create("Film", body=':::embed{url="https://vimeo.com/123"}:::')
    asked = []

    async def answer(route):
        asked.append(route.request.url)
        await route.fulfill(content_type="text/html", body="Playing")

    async with await browser.new_context() as context:
        await context.route(lambda url: not url.startswith(visits.origins[0]), answer)
        page = await context.new_page()
        await page.goto(f"{visits.origins[0]}/posts/film")
        frame = page.frame_locator("iframe")
        await frame.get_by_role("link").wait_for()
        assert asked == []
        await frame.get_by_role("link").click()
        await frame.get_by_text("Playing").wait_for()
    assert asked == ["https://player.vimeo.com/video/123?autoplay=1&dnt=1"]
