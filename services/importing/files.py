"""Bringing the pictures and files that posts name into the media library."""

import re
from base64 import b64decode
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO
from urllib.parse import unquote, urljoin, urlsplit

import httpx

from domain.content.config import is_built_in
from domain.core.actors import Actor
from domain.core.errors import Invalid, Refusal
from domain.core.ids import new_id
from domain.core.text import clip
from domain.importing import links
from domain.importing.plans import media_fields
from domain.importing.posts import Post, Source, addresses_in, with_addresses
from domain.media.settings import MediaConfig
from domain.publishing.paths import Redirect, stored_path
from services.content.product import Product
from services.core.outbound import Unreachable, call, open_client
from services.importing.saving import redirect
from services.importing.site_settings import file_within
from services.media import uploading
from stores.media.files import FileStore
from stores.publishing.paths import PathStore

DOWNLOAD_SECONDS = 120
_SERVED = "/_media/"
_FILE = re.compile(
    r"(?i)\.(?:jpe?g|png|gif|webp|avif|svg|pdf|mp[34]|m4[av]|ogg|wav|flac|mov|webm|rtf|zip"
    r"|docx?|xlsx?|pptx?|od[tsp]|txt|[ct]sv|ics)(?![\w/-])"
)
_INLINE = re.compile(r"data:image/([a-z]+)(?:\+xml)?;base64,([\w+/=]+)")
_SIZE = re.compile(r"-(?:\d+x\d+|scaled)(?=\.\w+$)|(?<=/)size/w\d+(?:h\d+)?/")
"""What WordPress and Ghost add to the address of a picture for a smaller copy of it."""


class Files:
    """Uploads each once, in a later run too if it had an address."""

    def __init__(
        self,
        product: Product,
        actor: Actor,
        uploads: Path | None,
        origin: str,
        *,
        download: bool,
        dry_run: bool,
    ) -> None:
        self._product, self._actor, self._origin = product, actor, origin
        self._uploads, self._dry_run = uploads and uploads.resolve(), dry_run
        self._http: httpx.AsyncClient | None = open_client(public_only=True) if download else None
        self._ids: dict[Path | str, str] = {}
        self._media_fields = {"image", *media_fields(product.config)}
        self._redirected: set[str] = set()
        self.count = 0

    async def close(self) -> None:
        if self._http:
            await self._http.aclose()

    async def bring(self, post: Post) -> None:
        """Name its files by their ids. One that cannot be had stays as it was named."""
        fields = post.changes.get("fields", {})
        names = self._media_fields & fields.keys()

        def note(url: str, is_image: bool) -> str:
            source = url not in post.files and (
                _inline(url) or self._on_old_site(post, url, is_image)
            )
            if source:
                post.files[url] = source
            return url

        if "![" in post.changes["body"] or _FILE.search(post.changes["body"]):
            links.rewrite(post.changes["body"], note)
        for url in (url for name in names for url in addresses_in(fields[name])):
            if not url.startswith("med_"):
                note(url, is_image=True)
        ids, absent = {}, []
        for url, source in post.files.items():
            try:
                if not (source.file or source.data or (self._http and source.url)):
                    absent.append(url)
                else:
                    ids[url] = await self._id(source)
            except (Refusal, OSError, Unreachable) as error:
                if isinstance(error, Refusal) and error.status >= 500:
                    raise
                post.warnings.append(f"Skipped the file {clip(url, 200)}. {error}")
        if absent and not any(absent[0] in warning for warning in post.warnings):
            advice = "Not in the library, for want of --uploads or --download"
            post.warnings.append(f"{advice}: {', '.join(absent)}")
        if ids:
            post.changes["body"] = links.rewrite(
                post.changes["body"], lambda url, _: f"media:{ids[url]}" if url in ids else url
            )
            fields |= {n: with_addresses(fields[n], lambda url: ids.get(url, url)) for n in names}

    def _on_old_site(self, post: Post, url: str, is_image: bool) -> Source | None:
        origin = self._origin or post.origin
        try:
            parts, home = urlsplit(urljoin(f"{origin}/", url)), urlsplit(origin)
        except ValueError:
            return None
        is_own = _host(parts.netloc) == _host(home.netloc) and parts.scheme in {"", "http", "https"}
        is_upload = "/wp-content/uploads/" in parts.path or parts.netloc.endswith(
            ".files.wordpress.com"
        )
        is_file = is_image or _FILE.search(parts.path)
        if not (url and is_file and (is_own or (is_upload and post.source == "WordPress"))):
            return None
        file = next(filter(None, self._among_uploads(unquote(parts.path))), None)
        return Source(file, parts.geturl() if parts.netloc else "", parts.path)

    def _among_uploads(self, path: str) -> Iterator[Path | None]:
        """The folder may be any of those that the address runs through."""
        if self._uploads:
            for each in (_SIZE.sub("", path), path):
                names = each.strip("/").split("/")
                # A name alone could be that of another month's file.
                is_on_top = names[-2:-1] in ([], ["uploads"], [self._uploads.name])
                for start in range(len(names) - (not is_on_top)):
                    yield file_within(self._uploads, self._uploads.joinpath(*names[start:]))

    async def _id(self, source: Source) -> str:
        """In a dry run, a file that the library lacks gets an id that names nothing."""
        product, key, old = self._product, source.file or source.url or source.old_path, ""
        with suppress(ValueError):
            old = stored_path(source.old_path)
        is_free = bool(old) and old != "/" and not is_built_in(old) and old not in self._redirected
        earlier = ""
        used = await product.read(product.store(PathStore).used, [old])
        if is_free and used:
            found = (await product.read(product.store(PathStore).find, [old])).get(old)
            is_free, earlier = False, ((found and found.location) or "").removeprefix(_SERVED)
        if key not in self._ids:
            self._ids[key] = await self._upload(source, earlier)
        if is_free and not self._dry_run:
            moved = Redirect(old, None, "imported", product.now())
            await redirect(
                product, self._actor, [replace(moved, location=_SERVED + self._ids[key])]
            )
            self._redirected.add(old)
        return self._ids[key]

    async def _upload(self, source: Source, earlier: str) -> str:
        product = self._product
        if self._dry_run and not (source.file or source.data):
            self.count += 1
            return new_id("med", product.now())
        file: IO[bytes]
        with source.file.open("rb") if source.file else TemporaryFile() as file:
            if source.data:
                file.write(source.data)
            elif not source.file:
                await self._download(source.url, file)
            name = source.file.name if source.file else unquote(source.old_path)
            upload = await uploading.examine(product, file, name)
            known = await product.read(product.store(FileStore).get, [earlier]) if earlier else {}
            if earlier in known and known[earlier].digest == upload.digest:
                return earlier
            self.count += 1
            if self._dry_run:
                return new_id("med", product.now())
            return (await uploading.add(product, self._actor, upload, {})).id

    async def _download(self, url: str, file: IO[bytes]) -> None:
        assert self._http
        limit = self._product.config.section(MediaConfig).max_bytes
        answer = await call(
            self._http,
            "GET",
            url,
            timeout=DOWNLOAD_SECONDS,
            max_bytes=limit + 1,
            follow_redirects=True,
        )
        if not answer.ok:
            raise Invalid("download", f"The old site answered {answer.status}.")
        file.write(answer.body)


def _inline(url: str) -> Source | None:
    """A picture that is its own address. A path made from its bytes lets a later run find it."""
    if found := _INLINE.fullmatch(url):
        with suppress(ValueError):
            data = b64decode(found[2])
            return Source(old_path=f"/inline/{sha256(data).hexdigest()[:32]}.{found[1]}", data=data)
    return None


def _host(name: str) -> str:
    return name.lower().removeprefix("www.")
