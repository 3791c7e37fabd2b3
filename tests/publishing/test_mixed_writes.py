"""Whatever writes meet, what is stored and cached equals what a rebuild from the entries gives."""

import asyncio
import random

from services.publishing.catching_up import Progress
from tests.support.client import mutation
from tests.support.files import picture, upload

FIELDS = {
    "port": {"type": "text", "unique": True},
    "about": {"type": "reference"},
    "cover": {"type": "media"},
    "note": {"type": "markdown"},
}
SETTINGS = {
    "languages": ["en", "fr"],
    "types": {"post": {"fields": FIELDS}, "masthead": {"singleton": True}},
    "gate": {"sensitive_categories": ["courts"], "min_words": 0},
}
DERIVED = {
    "publications": "id, revision, secrecy, path, term_ids::text, html, fields::text, facts::text",
    "documents": "entry_id, revision, words::text, array(select unnest(tags) order by 1)::text",
    "measures": "*",
    "listings": "*",
    "shown": "*",
    "paths": "*",
}
IN_USE = "where (entry_id, revision) in (select id, unnest(array[head, live]) from {p}_entries)"
SHOWN = """id path html retraction jsonLd authors { name } terms { name breadcrumbs { name } }
    typedFields { ... on PostFields { port note { html } } }"""
QUERIES = [
    f"{{ feed {{ totalCount nodes {{ {SHOWN} }} }} }}",
    '{ feed(term: "sea") { totalCount nodes { id } } }',
    '{ search(text: "tide") { totalCount nodes { id title } } }',
    *(f'{{ publication(slug: "page-{n}") {{ {SHOWN} }} }}' for n in range(3)),
    '{ publication(slug: "page-0", language: "fr", fallback: true) { id } }',
]
PAGES = ["/", "/fr/", "/feed.xml", "/sitemap.xml", "/browse/tag/sea"]
PAGES += [f"/posts/page-{n}" for n in range(4)]


class Desk:
    """Editors and an author, who do whatever comes to mind."""

    def __init__(self, rng, editors, author):
        self.rng, self.editors, self.author = rng, editors, author
        self.entries, self.releases, self.saved = {}, [], set()

    async def open(self):
        editor = self.editors[0]
        self.files = [await upload(self.author, picture(40 + n, 30)) for n in range(2)]
        names = ("Sea", "Land", "Sky")
        self.terms = [(await editor.mutate("createTerm", "id", name=name))["id"] for name in names]
        for n in range(6):
            self.entries[(await editor.create("Tide", slug=f"page-{n}"))["id"]] = 1

    def content(self):
        rng = self.rng
        n, file = rng.randrange(10**9), rng.choice(self.files)
        fields = {
            "port": f"Port {rng.randrange(12)}",
            "about": rng.choice(list(self.entries)),
            "cover": file,
            "note": f"![](media:{rng.choice(self.files)})",
        }
        more = {
            "slug": f"page-{rng.randrange(12)}",
            "body": rng.choice([f"Tide ![](media:{file})", "Wind."]),
            "terms": [rng.choice([{"id": rng.choice(self.terms)}, {"name": f"New {n % 9}"}])],
            "category": rng.choice(["courts", None, None]),
            "fields": dict(rng.sample(list(fields.items()), 2)),
        }
        return {
            "title": f"{rng.choice(['Tide', 'Wind'])} {n}",
            **dict(rng.sample(list(more.items()), 3)),
        }

    def step(self):
        rng, content = self.rng, self.content()
        editor, ids = rng.choice(self.editors), list(self.entries)
        id, (term, other) = rng.choice(ids), rng.sample(self.terms, 2)
        entry, head = {"entryId": id}, self.entries[id]
        writer = rng.choice([editor, editor, self.author])
        save = {"content": content, "publish": writer is editor and rng.random() < 0.7}
        members = [{"entryId": each, "revision": self.entries[each]} for each in rng.sample(ids, 3)]
        release = {"id": rng.choice(self.releases[-3:] or ["rel_none"])}
        profile = {"name": content["title"], "isPublic": rng.random() < 0.8}
        saves = [
            (writer, "createEntry", save),
            (writer, "upsertEntry", save | {"slug": f"page-{rng.randrange(12)}"}),
            (writer, "saveRevision", entry | save | {"expectedRevision": head, "merge": True}),
            (editor, "publish", entry | {"revision": rng.randint(1, head)}),
        ]
        return rng.choice(
            [
                *saves * 6,
                (editor, "createEntry", {"type": "masthead", "content": {}, "publish": True}),
                (editor, "revert", entry | {"toRevision": 1, "expectedRevision": head}),
                (editor, "editLive", entry | {"expectedLive": head, "content": content}),
                (editor, "createTranslation", entry | {"language": "fr", "publish": True}),
                (editor, "review", entry | {"revision": head, "approve": True}),
                (editor, "unpublish", entry),
                (editor, "retract", entry | {"notice": content["title"]}),
                (
                    editor,
                    "setVisibility",
                    entry | {"visibility": rng.choice(["PUBLIC", "UNLISTED"])},
                ),
                (editor, "createRelease", {"name": "Spring", "members": members}),
                (editor, "publishRelease", release),
                (editor, "bulkEdit", {"filter": {}, "change": {"addTerms": [{"id": term}]}}),
                (editor, "rollBackRelease", release),
                (editor, "renameTerm", {"id": term, "name": content["title"]}),
                (editor, "moveTerm", {"id": term, "parentId": rng.choice([other, None])}),
                (editor, "updateProfile", {"profile": profile}),
                (
                    editor,
                    "updateMedia",
                    {"id": rng.choice(self.files), "input": {"alt": content["title"]}},
                ),
            ]
        )

    async def act(self):
        client, name, arguments = self.step()
        if name == "bulkEdit":
            arguments["confirm"] = (await client.mutate(name, "checksum", **arguments))["checksum"]
        adds = name in {"createEntry", "upsertEntry", "saveRevision"}
        selection = "id head { number }" if adds else "matched" if "change" in arguments else "id"
        answer = (await client.post(mutation(name, selection, arguments), **arguments)).json()
        for error in answer.get("errors", ()):
            assert error["extensions"]["status"] < 500, (name, error)
            return
        made = answer["data"][name]
        if name == "createRelease":
            self.releases.append(made["id"])
        elif adds:
            self.entries[made["id"]] = made["head"]["number"]
            self.saved.add(arguments["content"].get("title"))


async def derived(gateway):
    found = {}
    for table, columns in DERIVED.items():
        where = IN_USE if table in {"documents", "measures"} else ""
        rows = await gateway.sql(f"select {columns} from {{p}}_{table} {where}")
        found[table] = sorted(map(tuple, rows), key=str)
    return found


async def seen(server):
    pages = [await server.http.get(path) for path in PAGES]
    answers = [await server.anonymous(query) for query in QUERIES]
    return answers + [(page.status_code, page.text) for page in pages]


async def test_bursts_of_every_write_leave_nothing_lost_doubled_or_stale(launch):
    cached = await launch(**SETTINGS)
    plain = await launch(**SETTINGS, api={"memory_mb": 0}, site={"memory_mb": 0})
    desk = Desk(random.Random(0), [cached.editor, plain.editor], cached.author)
    await desk.open()
    for size in [1, 1, 30] * 3:
        await asyncio.gather(*(desk.act() for _ in range(size)))
        right = await seen(plain)
        assert [await seen(cached) for _ in range(2)] == [right, right]

    titles = await plain.sql("select content->>'title' from {p}_revisions")
    assert desk.saved - {None} <= {title for (title,) in titles}
    singletons = await plain.sql("select language from {p}_entries where type = 'masthead'")
    assert len(singletons) == len({language for (language,) in singletons})
    shared = """select from {p}_revisions r join {p}_entries e on e.id = entry_id and number = head
        where type = 'post' and content->'fields'->>'port' > ''
        group by language, content->'fields'->>'port' having count(*) > 1"""
    assert await plain.sql(shared) == []
    before = await derived(plain)
    rebuilt = await launch(**SETTINGS, rendering={"nofollow": True})
    await rebuilt.product.service(Progress).finish()
    after = await derived(rebuilt)
    for table in DERIVED:
        assert before[table] == after[table], table
