"""Recognising a site's generator, and reading its settings."""

import json
import re
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml

from domain.core.errors import Invalid, SetupError, TooLarge
from domain.importing.sites import Generator, Site

MAX_FILE_BYTES = 8 * 2**20
PARSERS: dict[str, Callable[[str], Any]] = {
    ".toml": tomllib.loads,
    ".yaml": yaml.safe_load,
    ".yml": yaml.safe_load,
    ".json": json.loads,
}
_SHOWN_FILE = r"""(?m)^import .*\bContent\b.* from ["'](\.[^"']+\.mdx?)["']"""
_HUGO_PARTS = "params", "languages", "permalinks", "markup", "frontmatter", "cascade", "taxonomies"


def site_around(folder: Path) -> Site:
    """Look upwards too, so that a part of a site is read as it is within the whole."""
    for root in (folder, *folder.parents):
        for recognise in (_astro, _eleventy, _hugo_or_zola, _jekyll):
            site = recognise(root, folder)
            if site and (root == folder or folder.is_relative_to(site.root)):
                site.home, _ = root, site.zone
                return site
    return Site(folder, home=folder)


def _astro(root: Path, _: Path) -> Site | None:
    if not (script := _script(root, "astro.config")):
        return None
    settings: dict[str, Any] = {"url": _option(script, "site"), "baseurl": _option(script, "base")}
    site, pages = Site(root / "src", Generator.ASTRO, settings), root / "src/pages"
    for page in sorted(pages.rglob("*.astro"), key=lambda page: "slug" not in str(page)):
        route = page.relative_to(pages).as_posix()
        if re.fullmatch(r"[^\[]*\[(?:\.\.\.)?(?:slug|id|post)\](?:/index)?\.astro", route):
            for name in re.findall(r"""getCollection\(\s*["'](\w+)""", read_text(page)):
                site.routes.setdefault(name, route.partition("[")[0])
        elif found := re.fullmatch(r"([^\[]*)\[(?:\.\.\.)?(tag|category)\].*", route):
            plural = site.taxonomies[found[2]]
            settings.setdefault("permalinks", {})[plural] = f"{found[1]}:slug"
        elif "[" not in route and (name := re.sub(r"(?:/?\bindex)?\.astro$", "", route)):
            shown = re.findall(_SHOWN_FILE, read_text(page))
            if len(shown) == 1 and "/_" not in f"/{name}":
                site.shown_at[(page.parent / shown[0]).resolve()] = name
    declared = _script(root / "src", "content.config") or _script(root / "src/content", "config")
    parts = re.split(r"(\w+)\s*[=:]\s*defineCollection\b", declared)
    for variable, definition in zip(parts[1::2], parts[2::2], strict=True):
        base = (root / _option(definition, "base")).resolve()
        renamed = re.search(rf"""([\w-]+)["']?\s*:\s*{variable}\s*[,}}]""", declared)
        if root in base.parents and not base.is_relative_to(pages):
            site.collections[base] = renamed[1] if renamed else variable
            site.root = site.root if base.is_relative_to(root / "src") else root
    return site


def _eleventy(root: Path, _: Path) -> Site | None:
    if not (script := _script(root, "eleventy.config") or _script(root, ".eleventy")):
        return None
    content = (root / _option(script, "input")).resolve()
    lists = (root / name for name in (".eleventyignore", ".gitignore"))
    lines = [
        line.strip() for each in lists if each.is_file() for line in read_text(each).split("\n")
    ]
    start = f"{content.name}/"
    ignored = [line.removeprefix("./").removeprefix(start) for line in lines if line]
    settings = {"exclude": ignored, "engine": _option(script, "markdownTemplateEngine")}
    return Site(content if content.is_relative_to(root) else root, Generator.ELEVENTY, settings)


def _hugo_or_zola(root: Path, folder: Path) -> Site | None:
    if root != folder and not any(root.glob("content*")):
        return None
    settings = read_data(root, "hugo", "zola", "config")
    for part in (root / "config/_default", root / "config/production"):
        if part.is_dir():
            settings = (settings or {}) | (read_data(part, "hugo", "config") or {})
            for name in _HUGO_PARTS:
                if values := read_data(part, name):
                    settings[name] = values.get(name, values)
    if settings is None:
        return None
    content = (root / str(settings.get("contentdir") or "content")).resolve()
    if own := Site(root, settings=settings).language_folders:
        content = (root / next(iter(own))).resolve().parent
    if not (content.is_dir() and content.is_relative_to(root)):
        return None
    return Site(content, Generator.ZOLA if "base_url" in settings else Generator.HUGO, settings)


def _jekyll(root: Path, folder: Path) -> Site | None:
    settings = read_data(root, "_config")
    posts = root / "_posts"
    has_posts = posts.is_dir() if root == folder else folder.is_relative_to(posts)
    return (
        Site(root, Generator.JEKYLL, settings or {}) if settings is not None or has_posts else None
    )


def _script(root: Path, name: str) -> str:
    """Settings in JavaScript are searched, and never run."""
    paths = (root / f"{name}.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts"))
    return next((read_text(path) + "\n" for path in paths if path.is_file()), "")


def _option(script: str, name: str) -> str:
    found = re.search(rf"""(?m)^(?:(?!//).)*?\b{name}\s*:\s*["']([^"'\n]*)""", script)
    return found[1] if found else ""


def read_data(folder: Path, *names: str) -> dict[str, Any] | None:
    """The first of these files that exists in any format, with its keys in small letters."""
    for path in (folder / f"{name}{suffix}" for name in names for suffix in PARSERS):
        if path.is_file():
            try:
                values = PARSERS[path.suffix](read_text(path)) or {}
                return {str(key).lower(): value for key, value in values.items()}
            except (Invalid, ValueError, AttributeError, yaml.YAMLError) as error:
                raise SetupError(f"Cannot read the site's settings in {path}: {error}") from None
    return None


def file_within(top: Path, path: Path) -> Path | None:
    """The file, unless it is missing, hidden or, after any links, outside the folder."""
    try:
        file = path.resolve()
        is_plain = all(part[0] != "." for part in file.relative_to(top).parts)
        return file if is_plain and file.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge("the bytes of a file", MAX_FILE_BYTES)
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid("file", f"Byte {error.start} is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise Invalid("file", str(error.strerror)) from None
