"""The part of a round that is about people, files and languages."""

from bench import make_entries
from bench.everything.stopwatch import Stopwatch
from bench.everything.tour import rng
from tests.support.files import picture
from tests.support.gateway import http_client

PASSWORD = "a long enough password"


async def collaborate(admin: Stopwatch, n: int, slug: str, term: str) -> None:
    email = f"writer-{n}@example.org"
    link = await admin("invite", email=email, role="EDITOR", name=f"Writer {n}")
    person = {"personId": link["person"]["id"]}
    entry = {"entryId": (await admin("entry", slug=slug))["id"]}
    async with http_client(str(admin.http.base_url)) as http:
        call = Stopwatch(http, admin.times)
        secret = link["url"].rpartition("/")[2].rpartition("=")[2]
        await call.post("/console/link", json={"link": secret})
        await call.post(
            "/console/password", json={"link": secret, "password": PASSWORD, "name": f"Writer {n}"}
        )
        await call.post("/console/sign-in", json={"email": email, "password": PASSWORD})
        sessions = await call("sessions")
        await call("endSession", id=next(each["id"] for each in sessions if not each["isCurrent"]))
        await call("changePassword", current=PASSWORD, password=f"{PASSWORD}!")
        await call("updateProfile", profile={"biography": make_entries.sentence(rng)})
        await call("chooseMail", kinds=["MENTIONED"])
        await admin("assignEntry", **entry, **person)
        await call("noteOpen", **entry, isOpen=True)
        comment = await call("addComment", **entry, body=make_entries.sentence(rng))
        await call("editComment", commentId=comment["id"], body=make_entries.sentence(rng))
        await call("resolveComment", commentId=comment["id"], resolved=True)
        await call("deleteComment", commentId=comment["id"])
        await call("notifications")
        await call("markNotificationsRead")
        scope = {"terms": [(await call("term", slug=term))["id"]]}
        await admin("setRights", **person, role="EDITOR", scope=scope)
        await call("entries", "within a scope")
        await call.post("/console/sign-out")
    await admin("setEmail", **person, email=f"new-{email}")
    for name in ("createResetLink", "deactivatePerson", "reactivatePerson"):
        await admin(name, **person)


async def use_files(call: Stopwatch, n: int) -> None:
    upload = await call.post("/_media", files={"file": ("photo.jpg", picture(2000 + n, 1200))})
    file = {"id": upload.json()["id"]}
    await call.get("a file", f"/_media/{file['id']}")
    for label in ("a first size", "a cached size"):
        await call.get(label, f"/_media/{file['id']}?w=640")
    await call("updateMedia", **file, input={"alt": make_entries.title(rng)})
    await call("deleteMedia", **file)


async def edit_many(call: Stopwatch, n: int) -> None:
    terms, ids = [{"name": f"Batch {n}"}], []
    for _ in range(20):
        content = {"title": make_entries.title(rng), "body": make_entries.body(rng), "terms": terms}
        ids.append((await call("createEntry", content=content, publish=True))["id"])
    await call("editLive", entryId=ids[0], expectedLive=1, content={"summary": "Changed"})
    change = {"replace": {"find": "the", "replaceWith": "one"}}
    bulk = {"filter": {"term": f"batch-{n}"}, "change": change, "name": "Batch"}
    rehearsal = await call("bulkEdit", "20 entries, a dry run", **bulk)
    await call("bulkEdit", "20 entries", **bulk, confirm=rehearsal["checksum"])
    into = await call("createTerm", name=f"Merged {n}")
    await call("mergeTerms", id=(await call("term", slug=f"batch-{n}"))["id"], intoId=into["id"])


async def translate(call: Stopwatch, slug: str) -> None:
    source = await call("entry", slug=slug)
    made = await call("createTranslation", entryId=source["id"], language="fr", publish=True)
    await call("followSource", entryId=made["id"], sourceRevision=1)
    await call("feed", language="fr")
    await call.get("/fr/")
