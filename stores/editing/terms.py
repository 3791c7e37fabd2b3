"""Terms. Each row carries its ancestors, so no query has to walk the tree."""

from sqlalchemy import (
    ARRAY,
    Boolean,
    Text,
    bindparam,
    column,
    delete,
    exists,
    func,
    or_,
    select,
    table,
    union,
    update,
)

from domain.editing.terms import Term, name_key
from stores.database import Connection
from stores.paging import Paged
from stores.sql import (
    Statement,
    among,
    attributes,
    equals,
    equals_if_given,
    insert_one,
    param,
)
from stores.tables import Key, Tables, optional, primary, required


class TermStore:
    def __init__(self, tables: Tables) -> None:
        terms = tables.declare(
            "terms",
            primary("id", Key),
            required("vocabulary", Key),
            required("slug", Key),
            required("name", Text),
            optional("description", Text),
            required("ancestor_ids", ARRAY(Text)),
            required("name_key", Key),
        )
        order = terms.c.name_key, terms.c.id
        tables.index("terms_slug", terms.c.slug, terms.c.vocabulary, unique=True)
        tables.index("terms_name", *order)
        tables.index("terms_ancestors", terms.c.ancestor_ids, using="gin")
        # Whether a term has a listable publication is kept by the listing store.
        listings = table(tables.name("listings"), column("term_id"))

        rows = select(*terms.c[:-1])
        in_use = exists().where(listings.c.term_id == terms.c.id)
        visible = rows.where(or_(bindparam("unused_too", type_=Boolean), in_use))
        of_vocabulary = visible.where(equals_if_given(terms.c.vocabulary))
        below = terms.c.ancestor_ids.op("&&")(param(terms.c.ancestor_ids, "ids"))
        this = equals(terms.c.id, "key")

        self._add = Statement(insert_one(terms))
        self._get = Statement(rows.where(among(terms.c.id, "ids")))
        self._by_slug = Statement(visible.where(equals(terms.c.slug), equals(terms.c.vocabulary)))
        self._candidates = Statement(
            rows.where(
                or_(
                    among(terms.c.id, "ids"),
                    among(terms.c.slug, "slugs"),
                    among(terms.c.name_key, "names"),
                )
            ).order_by(terms.c.id)
        )
        self._slugs_like = Statement(
            select(terms.c.slug).where(
                equals(terms.c.vocabulary),
                terms.c.slug.between(param(terms.c.slug), param(terms.c.slug, "last")),
            )
        )
        named = select(terms.c.id).where(equals_if_given(terms.c.vocabulary))
        self._of_vocabulary = Statement(named)
        named = named.where(equals(terms.c.slug)).correlate(None)
        under = terms.c.ancestor_ids.op("&&")(
            func.array(named.scalar_subquery()).collate("default")
        )
        self._subtree = Statement(union(named, select(terms.c.id).where(under)))
        self.by_name = Paged(
            "terms", of_vocabulary, *order, read=lambda row: Term(*row), max_page=1000
        )
        self._first = Statement(of_vocabulary.order_by(*order).limit(bindparam("limit")))
        self._descendants = Statement(visible.where(below).order_by(*order))
        changing = terms.c["name", "name_key", "description", "ancestor_ids"]
        self._update = Statement(update(terms).where(this).values({c: param(c) for c in changing}))
        self._remove = Statement(delete(terms).where(this))

    async def add(self, conn: Connection, term: Term) -> None:
        await self._add.all(conn, **attributes(term), name_key=term.name_key)

    async def update(self, conn: Connection, term: Term) -> None:
        await self._update.all(conn, **attributes(term), name_key=term.name_key, key=term.id)

    async def remove(self, conn: Connection, term_id: str) -> None:
        await self._remove.all(conn, key=term_id)

    async def get(self, conn: Connection, ids: list[str]) -> dict[str, Term]:
        return {row[0]: Term(*row) for row in await self._get.all(conn, ids=ids)}

    async def by_slug(
        self, conn: Connection, vocabulary: str, slug: str, *, unused_too: bool
    ) -> Term | None:
        row = await self._by_slug.first(
            conn, vocabulary=vocabulary, slug=slug, unused_too=unused_too
        )
        return Term(*row) if row else None

    async def candidates(
        self, conn: Connection, ids: list[str], slugs: list[str], names: list[str]
    ) -> list[Term]:
        """Return the terms with any of these ids, slugs or names, oldest first."""
        keys = [name_key(name) for name in names]
        rows = await self._candidates.all(conn, ids=ids, slugs=slugs, names=keys)
        return [Term(*row) for row in rows]

    async def subtree_ids(
        self, conn: Connection, slug: str | None, vocabulary: str | None
    ) -> list[str]:
        """Return the terms of this slug with their descendants, or else the whole vocabulary."""
        statement = self._of_vocabulary if slug is None else self._subtree
        return await statement.column(conn, slug=slug, vocabulary=vocabulary)

    async def slugs_like(self, conn: Connection, vocabulary: str, slug: str) -> set[str]:
        """Return the slug and its numbered forms, as far as they are taken."""
        params = {"vocabulary": vocabulary, "slug": slug, "last": f"{slug}-:"}
        return set(await self._slugs_like.column(conn, **params))

    async def first(
        self, conn: Connection, vocabulary: str, limit: int, *, unused_too: bool
    ) -> list[Term]:
        """By name."""
        rows = await self._first.all(
            conn, vocabulary=vocabulary, unused_too=unused_too, limit=limit
        )
        return [Term(*row) for row in rows]

    async def descendants(
        self, conn: Connection, ids: list[str], *, unused_too: bool
    ) -> list[Term]:
        rows = await self._descendants.all(conn, ids=ids, unused_too=unused_too)
        return [Term(*row) for row in rows]
