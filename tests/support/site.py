"""Reading the site as browsers, feed readers and crawlers do."""

import re

import feedparser
from lxml import etree, html

LONG = "word " * 200
"""A body that the gate does not find thin."""
ULID = "01J8ZK3V9XQ4T7N2M5R6S8W0YB"
_COMMITS = [
    {"sha": "9f1e830", "url": "https://git.example/9f1e830", "title": "Add neap tides"},
    {"sha": "a3570b6", "title": "Too early", "date": "2026-12-31"},
]
PATCH_NOTES = {"patchnotes": [{"site": "Tables", "commits": _COMMITS}]}
EVERY_BLOCK = """\
:::hero{art=med_ID kicker=Harbour date=2027-03-10}
## Spring tides
Twice a month, the sea goes *further* out.
:::

:::section{id=why by=usr_ID react}
## Why it happens
The sun and the moon pull [in line](/posts/moon).[^1]

:::callout{tone=tip title="Look up"}
A full moon means a spring tide within `2` days.
:::
:::

:::figure{src=med_ID alt="The quay" caption="The quay at dawn" credit=Ada}:::
:::pic{id=med_ID alt="A gull"}:::
:::compare{before=med_ID after=med_ID caption="Low and high"}:::
:::gallery{items="med_ID, med_ID med_ID"}:::
:::clip{id=clp_ID}:::
:::video{id=vod_ID}:::
:::embed{url="https://tides.example/chart"}:::
:::stat{value=7 label="ports"}:::
:::patchnotes{from=2027-01-01 to=2027-03-10}:::

:::infobox{title="The harbour"}
Depth: 9 m
Opens: 10:30
:::

:::timeline{title=Wednesday}
06:12: Low water
12:25: High water
:::

:::quote{by="The pilot"}
Never trust a calm sea.
:::

[^1]: This is called syzygy.
""".replace("_ID", f"_{ULID}")


def parse_page(response):
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    return html.document_fromstring(response.text)


async def page(gateway, path, status=200):
    response = await gateway.http.get(path)
    assert response.status_code == status, path
    return parse_page(response)


async def feed(gateway, path):
    response = await gateway.http.get(path)
    etree.fromstring(response.content)
    parsed = feedparser.parse(response.content, response_headers=dict(response.headers))
    assert not parsed.bozo, parsed.bozo_exception
    return parsed


async def sitemap(gateway, path="/sitemap.xml"):
    root = etree.fromstring((await gateway.http.get(path)).content)
    return [each.text for each in root.iter("{http://www.sitemaps.org/schemas/sitemap/0.9}loc")]


async def answer(gateway, path):
    response = await gateway.http.get(path)
    return response.status_code, response.headers.get("location")


def assert_inert(tree):
    """Nothing in the page can run, and no link leaves the web."""
    for node in tree.iter(etree.Element):
        assert node.tag not in {"iframe", "svg", "object", "style"}
        assert node.tag != "script" or node.get("type") == "application/ld+json"
        for name, value in node.attrib.items():
            assert not name.startswith("on")
            if name in {"href", "src", "action"}:
                assert re.match(r"https?://|mailto:|#|(?!//|/\\|\s)[^:]*(?:[/?#]|$)", value), value
