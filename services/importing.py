"""Importing a folder of Markdown files."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from domain.actors import Actor, Role
from domain.authorship import Mode
from domain.entries import RevisionKind
from domain.errors import Invalid, Refusal, TooLarge
from domain.frontmatter import Post, read_post
from domain.urls import site_path
from domain.validation import require_storable
from services import writing
from services.product import Product, Unit

SUFFIXES = {".md", ".markdown"}
MAX_FILE_BYTES = 8 * 2**20


class Outcome(StrEnum):
    PUBLISHED = "published"
    DRAFT = "imported as drafts"
    KNOWN = "already imported"
    FAILED = "failed"


@dataclass(slots=True)
class Report:
    outcome: Outcome
    notes: list[str] = field(default_factory=list)


def markdown_files(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in SUFFIXES and path.is_file() and not hidden:
            yield path


async def import_file(
    product: Product, actor: Actor, folder: Path, path: Path, *, announce: bool
) -> Report:
    """Import one file in a transaction of its own, so that a bad one stops no other."""
    actor.require(Role.EDITOR)
    try:
        post = _read(folder, path)
        async with product.transaction(actor) as unit:
            unit.quiet = not announce
            return Report(await _import(unit, post), post.warnings)
    except Refusal as refusal:
        if refusal.status >= 500:
            raise
        return Report(Outcome.FAILED, [str(refusal)])


def _read(folder: Path, path: Path) -> Post:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise TooLarge("the bytes of a file", MAX_FILE_BYTES)
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Invalid("file", f"Byte {error.start} is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise Invalid("file", str(error.strerror)) from None
    post = read_post(path.relative_to(folder), text)
    require_storable({**post.changes, "author": post.author, "name": post.origin}, "")
    return post


async def _import(unit: Unit, post: Post) -> Outcome:
    product = unit.product
    await product.state.lock(unit.conn, post.origin)
    if await product.entries.has_origin(unit.conn, post.origin):
        return Outcome.KNOWN

    entry = writing.new_entry(unit, product.config.default_type)
    entry.origin = post.origin
    in_future = post.published_at is not None and post.published_at > unit.now
    publish = not (post.draft or in_future)
    if publish:
        entry.published_at = post.published_at
    elif not post.draft:
        post.warnings.append("Its date is in the future, so it is a draft.")

    slug = await writing.free_slug(unit, entry, post.slug)
    if slug != post.slug:
        post.warnings.append(f"Its slug is {slug}, as {post.slug!r} is not available.")
    authorship = {
        "mode": Mode.IMPORTED,
        "imported_from": "Markdown",
        "original_author": post.author,
    }
    changes = post.changes | {"slug": slug, "authorship": authorship}
    edit = await writing.prepare(unit, entry, None, changes)
    edit.kind, edit.written_at = RevisionKind.IMPORT, entry.published_at
    await writing.save(unit, entry, None, edit, publish)
    for old_path in post.old_paths:
        await _redirect(unit, post, entry.id, old_path)
    return Outcome.PUBLISHED if publish else Outcome.DRAFT


async def _redirect(unit: Unit, post: Post, entry_id: str, old_path: str) -> None:
    try:
        path = site_path(old_path)
    except ValueError as error:
        post.warnings.append(f"Skipped the redirect from {old_path!r}: {error}")
        return
    if await unit.product.paths.used(unit.conn, [path]):
        post.warnings.append(f"Skipped the redirect from {old_path!r}: that path is in use.")
    else:
        await unit.product.paths.redirect(unit.conn, path, entry_id, "imported", unit.now)
