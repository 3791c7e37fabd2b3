import pytest

pytestmark = pytest.mark.asyncio(loop_scope="package")


async def test_the_console_works_under_the_path_of_base_url(visits):
    gateway = await visits.launch(base_url="https://press.example/blog")
    visits.origins[0] += "/blog"  # any request outside it is now a problem
    await gateway.editor.create(body="High water.")
    tab = await visits.open(gateway.editor)
    await tab.follow("Tide tables")
    await tab.preview.get_by_text("High water.").wait_for()
    assert tab.page.url.startswith(f"{visits.origins[0]}/console#/entries/")
