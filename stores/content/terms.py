"""Terms. Each row carries its ancestors, so no query has to walk the tree."""

from dataclasses import replace
from itertools import takewhile
from typing import Any, NamedTuple

from sqlalchemy import (
    ARRAY,
    JSON,
    Boolean,
    ForeignKey,
    Text,
    bindparam,
    column,
    delete,
    exists,
    func,
    or_,
    select,
    table,
    true,
    update,
)
from sqlalchemy.dialects.postgresql import array, insert

from domain.content.terms import Term, name_key
from domain.core.actors import ANONYMOUS, Actor, Role
from stores.content.reach import reach_of, within_reach
from stores.core.database import Connection
from stores.core.paging import Paged
from stores.core.sql import (
    Statement,
    among,
    array_param,
    attributes,
    equals,
    equals_if_given,
    insert_one,
    param,
    unnest,
)
from stores.core.tables import Key, Tables, optional, primary, required
from stores.core.writes import Writes


class Sight(NamedTuple):
    """Which terms a caller sees beside those of listable publications.

    The name of any other could give away what is being written.
    """

    actor: Actor = ANONYMOUS

    @property
    def params(self) -> dict[str, Any]:
        """Whoever writes sees those that are curated, in their scope, or of their entries."""
        sees = {"everything": self.actor.edits_all, "writes": self.actor.has(Role.AUTHOR)}
        return sees | reach_of(self.actor)


class TermStore:
    def __init__(self, tables: Tables) -> None:
        # Deferred, as an export may give a merged term before the one that took its place.
        successor = ForeignKey(
            f"{tables.name('terms')}.id", ondelete="CASCADE", initially="DEFERRED", deferrable=True
        )
        terms = tables.declare(
            "terms",
            primary("id", Key),
            required("vocabulary", Key),
            required("slug", Key),
            required("name", Text),
            optional("description", Text),
            required("ancestor_ids", ARRAY(Text)),
            required("name_key", Key),
            required("curated", Boolean, server_default="false"),
            required("labels", JSON, server_default="{}"),
            # A merged term stays as a hidden child of the one that took its place, so revisions
            # that name it are listed and found under that one.
            optional("merged_into", Key, successor),
        )
        # The terms that an entry's revisions and drafts have ever had, with their ancestors.
        uses = tables.declare(
            "term_uses",
            primary("term_id", Key, tables.belongs_to("terms")),
            primary("entry_id", Key, tables.belongs_to("entries")),
        )
        tables.index("term_uses_entry", uses.c.entry_id)
        order = terms.c.name_key, terms.c.id
        tables.index("terms_slug", terms.c.slug, terms.c.vocabulary, unique=True)
        tables.index("terms_merged", terms.c.merged_into)
        tables.index("terms_name", *order)
        tables.index("terms_ancestors", terms.c.ancestor_ids, using="gin")
        # Whether a term has a listable publication is kept by the listing store.
        listings = table(tables.name("listings"), column("term_id"))

        rows = select(
            *(terms.c[name] for name in takewhile(terms.c.__contains__, Term.__dataclass_fields__))
        )
        in_use = exists().where(listings.c.term_id == terms.c.id)
        entries = tables["entries"]
        own = exists().where(
            uses.c.term_id == terms.c.id, uses.c.entry_id == entries.c.id, within_reach(entries)
        )
        in_scope = among(terms.c.id, "reach_terms")
        known_to_author = bindparam("writes", type_=Boolean) & (terms.c.curated | in_scope | own)
        visible = rows.where(or_(bindparam("everything", type_=Boolean), in_use, known_to_author))
        visible = visible.where(terms.c.merged_into.is_(None))
        of_vocabulary = visible.where(equals_if_given(terms.c.vocabulary))
        below = terms.c.ancestor_ids.op("&&")(param(terms.c.ancestor_ids, "ids"))
        this = equals(terms.c.id, "key")

        self._add = Statement(insert_one(terms))
        asked = terms.alias("asked")
        stands_for = func.coalesce(asked.c.merged_into, asked.c.id)
        self._get = Statement(
            rows.add_columns(asked.c.id).where(among(asked.c.id, "ids"), terms.c.id == stands_for)
        )
        label = terms.c.labels.op("->")(bindparam("language", type_=Text))
        self._labelled = Statement(visible.where(label.is_not(None)).order_by(terms.c.id))
        self._successor = Statement(
            visible.where(
                terms.c.id == asked.c.merged_into, equals(asked.c.slug), equals(asked.c.vocabulary)
            )
        )
        self._slugs_of = Statement(
            select(stands_for, asked.c.slug).where(
                among(asked.c.id, "ids") | among(asked.c.merged_into, "ids")
            )
        )
        taken_over = select(param(uses.c.term_id, "target"), uses.c.entry_id).where(
            equals(uses.c.term_id, "key")
        )
        self._merge_uses = Statement(
            insert(uses).from_select(list(uses.c), taken_over).on_conflict_do_nothing()
        )
        self._merge = Statement(
            update(terms)
            .where(this | equals(terms.c.merged_into, "key"))
            .values(
                merged_into=param(terms.c.id, "target"),
                ancestor_ids=param(terms.c.ancestor_ids, "lineage"),
            )
        )
        self._by_slug = Statement(visible.where(equals(terms.c.slug), equals(terms.c.vocabulary)))
        self._candidates = Statement(
            rows.add_columns(terms.c.merged_into)
            .where(
                or_(
                    among(terms.c.id, "ids"),
                    among(terms.c.slug, "slugs"),
                    among(terms.c.name_key, "names"),
                )
            )
            .order_by(terms.c.id)
        )
        self._slugs_like = Statement(
            select(terms.c.slug).where(
                equals(terms.c.vocabulary),
                terms.c.slug.between(param(terms.c.slug), param(terms.c.slug, "last")),
            )
        )
        self._of_vocabulary = Statement(select(terms.c.id).where(equals(terms.c.vocabulary)))
        under = terms.c.ancestor_ids.op("@>")(array([stands_for.collate("default")]))
        descendants = func.array(select(terms.c.id).where(under).correlate(asked).scalar_subquery())
        of_asked = terms.c.ancestor_ids.op("@>")(array([asked.c.id.collate("default")]))
        its_own = select(terms.c.id).where(of_asked).correlate(asked).scalar_subquery()
        asked_ids = func.unnest(select(array_param(asked.c.id, "ids")).scalar_subquery())
        self._descendants = Statement(
            select(asked.c.id, func.array(its_own)).where(asked.c.id.in_(select(asked_ids)))
        )
        # Hidden in a subquery, the array's length cannot tempt PostgreSQL to plan each call anew.
        slugs = func.unnest(select(array_param(asked.c.slug, "slugs")).scalar_subquery())
        self._subtrees = Statement(
            select(asked.c.slug, asked.c.vocabulary, stands_for, descendants).where(
                asked.c.slug.in_(select(slugs))
            )
        )
        self.by_name = Paged(
            "terms", of_vocabulary, *order, read=lambda row: Term(*row), max_page=1000
        )
        self._first = Statement(of_vocabulary.order_by(*order).limit(bindparam("limit")))
        parent = terms.c.ancestor_ids[func.cardinality(terms.c.ancestor_ids)]
        is_child = parent == func.any(param(terms.c.ancestor_ids, "ids"))
        self._children = Statement(visible.where(below, is_child).order_by(*order))
        self._visible = Statement(visible.where(among(terms.c.id, "ids")))
        place = func.array_position(terms.c.ancestor_ids, param(terms.c.id, "key"))
        rest = terms.c.ancestor_ids[place + 1 : func.cardinality(terms.c.ancestor_ids)]
        grafted = func.array_cat(param(terms.c.ancestor_ids, "lineage"), rest)
        regrafted = update(terms).where(below).values(ancestor_ids=grafted)
        depths = regrafted.returning(func.cardinality(terms.c.ancestor_ids).label("depth")).cte()
        self._regraft = Statement(select(func.max(depths.c.depth)))
        self._curate = Statement(
            update(terms).where(among(terms.c.id, "ids"), ~terms.c.curated).values(curated=true())
        )

        used = unnest(*uses.c).subquery()
        lineage = func.unnest(func.array_append(terms.c.ancestor_ids, terms.c.id))
        with_ancestors = select(lineage, used.c.entry_id).where(terms.c.id == used.c.term_id)
        self._note_use = Statement(
            insert(uses).from_select(list(uses.c), with_ancestors).on_conflict_do_nothing()
        )
        others, kept = uses.alias(), terms.alias()
        unshared = (
            select(uses.c.term_id)
            .where(equals(uses.c.entry_id))
            .where(~exists().where(others.c.term_id == uses.c.term_id, ~equals(others.c.entry_id)))
        )
        self._unshared = Statement(
            select(terms.c.id).where(terms.c.id.in_(unshared), ~terms.c.curated).with_for_update()
        )
        has_other_children = exists().where(
            kept.c.ancestor_ids.op("@>")(array([terms.c.id.collate("default")])),
            ~among(kept.c.id, "ids"),
        )
        self._remove_unshared = Statement(
            delete(terms).where(among(terms.c.id, "ids"), ~has_other_children)
        )
        changing = terms.c["name", "name_key", "description", "ancestor_ids", "labels"]
        self._update = Statement(update(terms).where(this).values({c: param(c) for c in changing}))
        self._remove = Statement(delete(terms).where(this))

    async def add(self, conn: Connection, term: Term) -> None:
        await self._add.all(conn, **attributes(term), name_key=term.name_key)

    async def update(self, conn: Connection, term: Term) -> None:
        await self._update.all(conn, **attributes(term), name_key=term.name_key, key=term.id)

    async def remove(self, conn: Connection, term_id: str) -> None:
        await self._remove.all(conn, key=term_id)

    async def get(self, conn: Connection, ids: list[str]) -> dict[str, Term]:
        """The id of a merged term gives the term that took its place."""
        return {row[-1]: Term(*row[:-1]) for row in await self._get.all(conn, ids=ids)}

    async def merge(self, conn: Connection, term_id: str, into: Term) -> None:
        await self._merge.all(conn, key=term_id, target=into.id, lineage=into.lineage)
        await self._merge_uses.all(conn, key=term_id, target=into.id)

    async def slugs_of(self, conn: Connection, ids: list[str]) -> dict[str, list[str]]:
        """Each term's own slug, and those of the terms that were merged into it."""
        found: dict[str, list[str]] = {}
        for id, slug in await self._slugs_of.all(conn, ids=ids):
            found.setdefault(id, []).append(slug)
        return found

    async def successor(self, conn: Connection, vocabulary: str, slug: str) -> Term | None:
        """The term that the one of this slug was merged into, if the public sees it."""
        row = await self._successor.first(conn, vocabulary=vocabulary, slug=slug, **Sight().params)
        return Term(*row) if row else None

    async def by_slug(
        self, conn: Connection, vocabulary: str, slug: str, sight: Sight
    ) -> Term | None:
        row = await self._by_slug.first(conn, vocabulary=vocabulary, slug=slug, **sight.params)
        return Term(*row) if row else None

    async def candidates(
        self, conn: Connection, ids: list[str], slugs: list[str], names: list[str]
    ) -> list[Term]:
        """Return the terms with any of these ids, slugs or names, oldest first."""
        keys = [name_key(name) for name in names]
        rows = await self._candidates.all(conn, ids=ids, slugs=slugs, names=keys)
        return [replace(Term(*row[:-1]), merged_into=row[-1]) for row in rows]

    async def labelled(self, conn: Connection, language: str, sight: Sight) -> list[Term]:
        """Those that have a name of their own in this language, oldest first."""
        rows = await self._labelled.all(conn, language=language, **sight.params)
        return [Term(*row).in_language(language) for row in rows]

    async def subtrees(self, conn: Connection, slugs: list[str]) -> dict[str, dict[str, list[str]]]:
        """By slug and vocabulary, the ids of a term and of its descendants."""
        found: dict[str, dict[str, list[str]]] = {}
        for slug, vocabulary, id, below in await self._subtrees.all(conn, slugs=slugs):
            found.setdefault(slug, {})[vocabulary] = [id, *below]
        return found

    async def descendants(self, conn: Connection, ids: list[str]) -> dict[str, list[str]]:
        """A merged term is one of its successor's, and has none of its own."""
        return {row[0]: row[1] for row in await self._descendants.all(conn, ids=ids)}

    async def ids_in(self, conn: Connection, vocabulary: str) -> list[str]:
        return await self._of_vocabulary.column(conn, vocabulary=vocabulary)

    async def slugs_like(self, conn: Connection, vocabulary: str, slug: str) -> set[str]:
        """Return the slug and its numbered forms, as far as they are taken."""
        params = {"vocabulary": vocabulary, "slug": slug, "last": f"{slug}-:"}
        return set(await self._slugs_like.column(conn, **params))

    async def first(
        self, conn: Connection, vocabulary: str, limit: int, sight: Sight
    ) -> list[Term]:
        """By name."""
        rows = await self._first.all(conn, vocabulary=vocabulary, limit=limit, **sight.params)
        return [Term(*row) for row in rows]

    async def children(self, conn: Connection, ids: list[str], sight: Sight) -> list[Term]:
        return [Term(*row) for row in await self._children.all(conn, ids=ids, **sight.params)]

    async def visible_among(self, conn: Connection, ids: list[str], sight: Sight) -> set[str]:
        return set(await self._visible.column(conn, ids=ids, **sight.params))

    async def regraft(self, conn: Connection, term_id: str, lineage: list[str]) -> int:
        """Give the term's descendants this lineage in place of its own. Returns the most depth."""
        return int(
            await self._regraft.value(conn, key=term_id, ids=[term_id], lineage=lineage) or 0
        )

    async def curate(self, conn: Connection, ids: list[str]) -> None:
        await self._curate.all(conn, ids=ids)

    def note_use(self, writes: Writes, entry_id: str, term_ids: list[str]) -> None:
        if term_ids:
            writes.append(self._note_use, term_id=term_ids, entry_id=[entry_id] * len(term_ids))

    async def remove_only_used_by(self, conn: Connection, entry_id: str) -> None:
        # Asked twice: the first may have waited for another entry's first use of a term.
        if await self._unshared.all(conn, entry_id=entry_id):
            ids = await self._unshared.column(conn, entry_id=entry_id)
            await self._remove_unshared.all(conn, ids=ids)
