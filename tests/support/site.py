"""Reading the site as browsers, feed readers and crawlers do."""

import feedparser
from lxml import etree, html

LONG = "word " * 200
"""A body that the gate does not find thin."""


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
