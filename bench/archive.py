"""Importing and exporting: `scripts/bench archive`."""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterable
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from typing import Any

import comrak

from bench.harness import Postgres, masthead, postgres, print_table
from bench.make_entries import entries

CREATE = "mutation($c: ContentInput!) { createEntry(content: $c, publish: true) { id } }"
WXR_START = """<?xml version="1.0" encoding="UTF-8"?>
<rss xmlns:wp="http://wordpress.org/export/1.2/"
 xmlns:content="http://purl.org/rss/1.0/modules/content/"
 xmlns:excerpt="http://wordpress.org/export/1.2/excerpt/"><channel>
"""
Post = dict[str, Any]


def wxr_item(n: int, post: Post, comments: int) -> str:
    html = comrak.render_markdown(post["bodies"][-1])
    terms = "".join(
        f'<category domain="post_tag" nicename="{term["slug"]}">{term["name"]}</category>'
        for term in post["terms"]
    )
    comment = (
        f"<wp:comment><wp:comment_content><![CDATA[{html}]]></wp:comment_content></wp:comment>"
    )
    return f"""<item><title><![CDATA[{post["title"]}]]></title>{terms}
<link>https://old.example/2020/{n}</link><wp:post_id>{n}</wp:post_id>
<wp:post_name>post-{n}</wp:post_name><wp:status>publish</wp:status>
<wp:post_date_gmt>2020-01-02 03:04:05</wp:post_date_gmt>
<excerpt:encoded><![CDATA[{post["summary"]}]]></excerpt:encoded>
<content:encoded><![CDATA[{html}]]></content:encoded>{comment * comments}</item>
"""


def write_wxr(
    path: Path, posts: Iterable[Post], comments: int = 0, size: int = sys.maxsize
) -> None:
    with path.open("w") as file:
        written = file.write(WXR_START)
        for n, post in enumerate(posts):
            written += file.write(wxr_item(n, post, comments))
            if written >= size:
                break
        file.write("</channel></rss>")


def run(url: str, *arguments: object) -> tuple[float, int]:
    """Run a command to its end. Returns its seconds and its peak memory in MB."""
    start = time.perf_counter()
    process = masthead(url).start(*arguments)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    assert process.returncode == 0, arguments
    return time.perf_counter() - start, usage.ru_maxrss // (
        2**20 if sys.platform == "darwin" else 2**10
    )


def graphql_rate(url: str, posts: list[Post]) -> float:
    with masthead(url) as command:
        headers = {"Authorization": f"Bearer {command.token()}", "Content-Type": "application/json"}
        http = HTTPConnection(command.serve().url.removeprefix("http://"))
        start = time.perf_counter()
        for post in posts:
            content = {key: post[key] for key in ("slug", "title", "summary", "terms")}
            variables = {"c": content | {"body": post["bodies"][-1]}}
            body = json.dumps({"query": CREATE, "variables": variables}).encode()
            http.request("POST", "/graphql", body, headers)
            answer = json.load(http.getresponse())
            assert "errors" not in answer, answer
        return len(posts) / (time.perf_counter() - start)


def import_rate(pg: Postgres, folder: Path, posts: list[Post]) -> float:
    """Without the time that the command takes to start, as the server's is left out too."""
    url = pg.fresh("archive")
    write_wxr(nothing := folder / "nothing.xml", [])
    write_wxr(path := folder / "posts.xml", posts)
    run(url, "migrate")
    starting, _ = run(url, "import", nothing)
    return len(posts) / (run(url, "import", path)[0] - starting)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="on 1,000 entries and 5 MB")
    quick = parser.parse_args().quick
    count, megabytes, stored = (1000, 5, 1000) if quick else (3000, 200, 100_000)
    posts = list(entries(count))
    with postgres() as pg, tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        one_by_one = graphql_rate(pg.fresh("archive"), posts)
        rate = import_rate(pg, folder, posts)
        write_wxr(large := folder / "large.xml", cycle(posts), 3, megabytes * 10**6)
        peaks = {
            f"import a WXR file of {megabytes} MB": run(pg.fresh("archive"), "import", large),
            f"export {stored:,} entries": run(pg.with_entries(stored), "export", folder / "all"),
        }
    rows = [
        ["publish one by one through GraphQL", f"{one_by_one:.0f} posts/s", "", ""],
        [
            "import the same posts from WXR",
            f"{rate:.0f} posts/s",
            f"{2 * one_by_one:.0f} posts/s",
            f"{rate / one_by_one / 2:.2f}",
        ],
        *(
            [job, f"{mb} MB in {seconds:.0f} s", "300 MB", f"{mb / 300:.2f}"]
            for job, (seconds, mb) in peaks.items()
        ),
    ]
    print_table(["Job", "Figure", "Goal", "Figure / goal"], rows)


if __name__ == "__main__":
    main()
