"""Build a site with its own generator, import it, and compare what readers get.

    python scripts/compare_import.py path/to/site [--built FOLDER] [--theme CLASS ...]

Building runs the site's own code. `hugo`, `jekyll` or the site's npm packages must be installed.
"""

import argparse
import os
import re
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unicodedata import normalize
from urllib.parse import quote, unquote, urljoin, urlsplit

import httpx
from lxml import html

from domain.importing.sites import Generator
from services.importing.site_settings import site_around

BUILDS = {
    Generator.HUGO: ["hugo", "--quiet", "--noBuildLock", "--destination"],
    Generator.JEKYLL: ["jekyll", "build", "--quiet", "--disable-disk-cache", "--destination"],
    Generator.ZOLA: ["zola", "build", "--force", "--output-dir"],
    Generator.ELEVENTY: ["node_modules/.bin/eleventy", "--quiet", "--output"],
    Generator.ASTRO: ["node_modules/.bin/astro", "build", "--outDir"],
}
ENVIRONMENT = {"ASTRO_TELEMETRY_DISABLED": "1", "JEKYLL_NO_BUNDLER_REQUIRE": "1"}
BODIES = (
    "//*[@id='post']",
    "//*[contains(@class, 'post-content')]",
    "//content",
    "//article",
    "//main",
    "//body",
)
FURNITURE = "//script | //style | //nav | //footer | //time | //svg | //button | //form"
RAW_SYNTAX = re.compile(r"\{\{|\{%|\{:|:::|</?(?:div|span|img|a|p|iframe|table)\b|\]\(|\*\*")
REFRESH = re.compile(r"""(?i)http-equiv=["']?refresh[^>]*url=([^"'>]*)""")
FRONT = re.compile(r"/(?:[a-z]{2}(?:-[A-Za-z]{2})?/?)?")
MASTHEAD = [sys.executable, "-m", "masthead"]


@contextmanager
def imported(site: Path, home: Path) -> Iterator[httpx.Client]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    home.chmod(0o755)
    (home / ".masthead").mkdir()
    old = site_around(site)
    tags = dict.fromkeys([old.default_language, *old.languages])
    settings = {
        "base_url": url,
        "vocabularies": list(old.taxonomies),
        "languages": [re.sub(r"-..$", lambda region: region[0].upper(), tag) for tag in tags],
    }
    (home / "masthead.toml").write_text("".join(f"{k} = {v!r}\n" for k, v in settings.items()))
    quiet = {"cwd": home, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with (
        subprocess.Popen([*MASTHEAD, "serve", "--port", str(port)], **quiet) as server,
        httpx.Client(base_url=url, trust_env=False, timeout=60) as http,
    ):
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    http.get("/readyz")
                    break
                time.sleep(0.2)
            subprocess.run([*MASTHEAD, "import", str(site)], cwd=home, check=False)
            yield http
        finally:
            server.terminate()


def get(http: httpx.Client, url: str) -> httpx.Response:
    """Follow redirects, but only within the product."""
    answer = http.get(url)
    while answer.next_request and answer.next_request.url.netloc == http.base_url.netloc:
        answer = http.send(answer.next_request)
    return answer


def words(element: html.HtmlElement) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", normalize("NFKC", " ".join(element.itertext())).lower()))


def faults(
    http: httpx.Client,
    built: Path,
    file: Path,
    answer: httpx.Response,
    prefix: str,
    theme: list[str],
) -> list[str]:
    old, new = html.fromstring(file.read_text()), html.fromstring(answer.text)
    added = (each if each[0] == "/" else f"//*[contains(@class, '{each}')]" for each in theme)
    for each in old.xpath(" | ".join((FURNITURE, *added))):
        each.drop_tree()
    body = next(found[0] for place in BODIES if (found := old.xpath(place)))
    prose = new.find_class("prose")[0]
    found = []
    for formula in new.xpath("//math"):
        formula.text = f" {formula.get('alttext')} "
    letters = "".join(normalize("NFKC", new.text_content()).lower().split())
    if lost := [word for word in words(body) - words(new) if word not in letters]:
        found.append(f"lost words: {' '.join(lost[:12])}")
    if (missing := len(body.xpath(".//img")) - len(prose.xpath(".//img"))) > 0:
        found.append(f"lost images: {missing}")
    for link in prose.xpath(".//a/@href | .//img/@src"):
        url = urlsplit(urljoin(str(answer.url), link))
        target = built / unquote(url.path).removeprefix(prefix).lstrip("/")
        if link.startswith("#"):
            id = unquote(url.fragment)
            if old.xpath("//*[@id=$id or @name=$id]", id=id) and not new.xpath(
                "//*[@id=$id]", id=id
            ):
                found.append(f"dead link: {link}")
        elif url.netloc.encode() == http.base_url.netloc:
            has_worked = target.exists() or url.path.startswith("/_media")
            if has_worked and get(http, url.geturl()).is_error:
                found.append(f"dead link: {link}")
    for each in prose.xpath(".//pre | .//code | .//math | .//*[contains(@class, 'math')]"):
        each.drop_tree()
    raw = set(RAW_SYNTAX.findall(prose.text_content())) - set(
        RAW_SYNTAX.findall(body.text_content())
    )
    return found + ([f"raw syntax: {' '.join(raw)}"] if raw else [])


def compare(http: httpx.Client, built: Path, prefix: str, theme: list[str]) -> None:
    counts = Counter[str]()
    for file in sorted(built.rglob("*.html")):
        path = "/" + re.sub(r"(?<![^/])index\.html$", "", file.relative_to(built).as_posix())
        if path.endswith(("/404.html", "/404/")):
            continue
        answer = get(http, prefix + quote(path))
        refresh = REFRESH.search(file.read_text(errors="replace"))
        target = urlsplit(refresh[1] if refresh else path).path.removeprefix(prefix)
        counts.update(addresses=1)
        if answer.is_redirect:
            counts.update(found=1)
            print(f"{path}: leads to {answer.headers['location']}")
        elif not answer.is_success:
            print(f"{path}: {answer.status_code}")
        elif FRONT.fullmatch(answer.url.path) and not FRONT.fullmatch(target):
            counts.update(front=1)
            print(f"{path}: only the front page")
        elif refresh or not file.read_bytes().strip() or 'class="story"' not in answer.text:
            counts.update(found=1)
        else:
            wrong = faults(http, built, file, answer, prefix, theme)
            counts.update(found=1, pages=1, whole=not wrong)
            if wrong:
                print(f"{path}: {'; '.join(wrong)}")
    print(f"{counts['found']} of {counts['addresses']} addresses lead to their page or list")
    print(f"{counts['front']} more lead only to the front page")
    print(f"{counts['whole']} of {counts['pages']} pages are whole")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site", type=Path)
    parser.add_argument("--built", type=Path, help="the site as it is built already")
    parser.add_argument(
        "--theme", nargs="*", default=[], help="classes or XPaths of what the theme adds"
    )
    given = parser.parse_args()
    site = given.site.resolve()
    with TemporaryDirectory() as output, TemporaryDirectory() as home:
        if not given.built:
            command = [*BUILDS[site_around(site).generator], output]
            subprocess.run(command, cwd=site, check=True, env=os.environ | ENVIRONMENT)
        with imported(site, Path(home)) as http:
            compare(http, given.built or Path(output), site_around(site).prefix, given.theme)


if __name__ == "__main__":
    main()
