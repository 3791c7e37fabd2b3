"""Comments, the inbox and mail."""

from datetime import timedelta
from email import message_from_bytes, policy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from domain.deliveries.letters import Letter
from domain.editing.passages import Passage, follow, locate
from services.accounts import links
from tests.deliveries.test_webhooks import LOCAL, hook
from tests.support.client import eventually
from tests.support.jobs import HOUR, NOON, run_at, schedule
from tests.support.queue import drained
from tests.support.receivers import Receiver
from tests.support.team import Browser, MailServer, inbox, invite, join, secret_in, sign_in

BODY = "The tide turns at noon. Boats leave the harbour early.\n\nThe tide is a clock."


async def say(client, entry, body, **more):
    return await client.mutate("addComment", "id threadId", entryId=entry["id"], body=body, **more)


async def comments(client, entry, selection="body", arguments="first: 50"):
    page = await client.entry(entry, f"comments({arguments}) {{ nodes {{ {selection} }} }}")
    return [tuple(each.values()) for each in page["comments"]["nodes"]]


@pytest.mark.parametrize(
    ("quote", "new", "now"),
    [
        ("Boats leave", f"New start. {BODY}", "Boats leave"),
        (
            "leave the harbour early",
            BODY.replace("harbour", "old port"),
            "leave the old port early",
        ),
        ("Boats leave the harbour early.", "The tide turns at noon.\n\nThe tide is a clock.", None),
        ("Boats leave the harbour early.", "The tide turns at noon. Gulls own the sky.", None),
        ("The tide is a clock.", "The tide is a clock.\n\n" + BODY[:55], "The tide is a clock."),
        ("arbou", BODY.replace("noon", "one"), "arbou"),
    ],
)
def test_a_passage_is_followed_when_shifted_reworded_or_moved(quote, new, now):
    (found,) = follow([locate(BODY, quote, None)], BODY, new)
    assert found == (now and Passage(new.index(now), now))


def test_a_passage_is_not_mistaken_for_its_twin():
    second = locate(BODY, "The tide", 50)
    assert follow([second], BODY, f"😀 {BODY}") == [
        Passage(BODY.rindex("The tide") + 2, "The tide")
    ]
    assert follow([second], BODY, BODY.partition("\n")[0]) == [None]


@given(st.text("ab \n", min_size=1, max_size=30), st.text("abc \n", max_size=30), st.data())
def test_a_followed_passage_is_really_there(old, new, data):
    start = data.draw(st.integers(0, len(old) - 1))
    (found,) = follow([Passage(start, old[start : start + 6])], old, new)
    assert found is None or new[found.start : found.end] == found.text != ""


async def test_threads_mentions_and_review_notes_until_the_purge(gateway):
    ann, bob = await join(gateway, "Ann Lee"), await join(gateway, "Bob", "EDITOR")
    outsider = await join(gateway, "Cy")
    entry = await ann.create("Tides", body=BODY, publish=False)
    first = await say(bob, entry, "Which, @ann lee? Not @Cy.", anchor={"quote": "the harbour"})
    assert await inbox(ann) == [("Bob mentioned you on “Tides”", "Which, @ann lee? Not @Cy.")]
    assert await inbox(outsider) == []
    refusal = await bob.refusal_of(
        "addComment", "id", entryId=entry["id"], body="?", anchor={"quote": "x"}
    )
    assert refusal["field"] == "anchor.quote"

    entry = await ann.save(
        entry, body="Now. " + BODY.replace("the harb", "the old harb"), publish=False
    )
    assert await comments(ann, entry, "quote passage { start text } mentions { name }") == [
        ("the harbour", {"start": 41, "text": "the old harbour"}, [{"name": "Ann Lee"}])
    ]
    await bob.mutate("resolveComment", "id", commentId=first["id"])
    assert await comments(ann, entry, arguments="resolved: false") == []
    reply = await say(ann, entry, "The old one.", replyTo=first["id"])
    assert await comments(ann, entry, "threadId resolved") == [(first["id"], False)] * 2
    assert (await bob.refusal_of("deleteComment", "", commentId=reply["id"]))["status"] == 403

    of = {"entryId": entry["id"], "revision": 2}
    await ann.mutate("submitForReview", **of, note="Ready.")
    await bob.mutate("review", **of, approve=False, note="Shorter.")
    request, verdict = (await comments(ann, entry, "kind body threadId"))[2:]
    assert (request[:2], verdict) == (
        ("REVIEW_REQUEST", "Ready."),
        ("CHANGE_REQUEST", "Shorter.", request[2]),
    )
    assert await inbox(bob) == [
        ("Ann Lee asks for a review of “Tides”", "Ready."),
        ("Ann Lee replied on “Tides”", "The old one."),
    ]
    assert (await inbox(ann))[0] == ("Bob asks for changes to “Tides”", "Shorter.")
    page = await ann.entry(entry, "comments(first: 3) { totalCount pageInfo { endCursor } }")
    after = f'after: "{page["comments"]["pageInfo"]["endCursor"]}"'
    assert (page["comments"]["totalCount"], await comments(ann, entry, "body", after)) == (
        4,
        [("Shorter.",)],
    )
    assert await bob("mutation { markNotificationsRead }") == 2
    assert await bob("{ notifications(unread: true) { totalCount } }") == {"totalCount": 0}

    await ann.mutate("deleteComment", "", commentId=reply["id"])
    assert len(await inbox(bob)) == 1
    await gateway.admin.mutate("purgeEntry", "", entryId=entry["id"], reason="Asked")
    for table in gateway.product.stores.tables.metadata.tables:
        assert not await gateway.sql(
            f"select from {table} t where t::text ~ 'Which|Shorter|harbour'"
        )


async def test_only_its_writer_edits_a_comment_and_only_new_mentions_are_told(gateway):
    ann, bob, cy = [await join(gateway, name, "EDITOR") for name in ("Ann", "Bob", "Cy")]
    entry = await ann.create("Tides")
    of = {"commentId": (await say(ann, entry, "@Bob, the date?"))["id"]}
    assert await comments(ann, entry, "editedAt") == [(None,)]
    assert (await ann.mutate("editComment", "editedAt", **of, body="@Bob, @Cy?"))["editedAt"]
    assert await inbox(bob) == await inbox(cy) == [("Ann mentioned you on “Tides”", "@Bob, @Cy?")]
    assert (await ann.refusal_of("editComment", "id", **of, body=" "))["field"] == "body"
    await ann.mutate("submitForReview", entryId=entry["id"], revision=1, note="Ready.")
    note = {"commentId": (await comments(ann, entry, "id"))[1][0]}
    for client, which in ((gateway.admin, of), (ann, note)):
        assert (await client.refusal_of("editComment", "id", **which, body="No."))["status"] == 403


async def test_a_preview_link_ends_when_its_maker_is_deactivated(gateway):
    ann = await join(gateway, "Ann")
    of = {"entryId": (await ann.create(publish=False))["id"], "revision": 1}
    made = [await each.mutate("createPreviewLink", "url", **of) for each in (ann, gateway.editor)]
    await gateway.admin.mutate("deactivatePerson", "id", personId=ann.id)
    assert [(await gateway.http.get(link["url"])).status_code for link in made] == [410, 200]


async def test_an_editor_sees_who_else_has_the_entry_open(gateway):
    ann, bob = await join(gateway, "Ann", "EDITOR"), await join(gateway, "Bob", "EDITOR")
    of = {"entryId": (await ann.create())["id"]}

    async def others(client, **more):
        return (await client.mutate("noteOpen", "openBy { name }", **of, **more))["openBy"]

    assert (await others(ann), await others(bob)) == ([], [{"name": "Ann"}])
    await others(ann, isOpen=False)
    assert await others(bob) == []
    soon = gateway.product.now() + timedelta(seconds=46)
    gateway.product.now = lambda: soon
    assert await others(ann) == []


async def test_whoever_scheduled_a_job_learns_that_it_was_skipped_or_failed(gateway):
    ann, editor = await join(gateway, "Ann", "EDITOR"), gateway.editor
    skipped = await ann.create("Skipped", publish=False)
    await schedule(ann, skipped, NOON)
    await editor.save(skipped, body="Later.")
    assert (await inbox(ann))[0][0] == "A scheduled job for “Skipped” was skipped"

    blocked = await ann.create("Blocked", publish=False)
    await schedule(ann, blocked, NOON)
    await ann.save(blocked, slug="elsewhere", publish=False)
    await editor.create("Usurper", slug="blocked")
    await gateway.admin.mutate("deactivatePerson", "id", personId=ann.id)
    for hours in range(12):
        await run_at(gateway, NOON + hours * HOUR)
    ((summary, reason),) = await inbox(editor)
    assert (summary, reason.partition(":")[0]) == (
        "A scheduled job for “Blocked” failed",
        "slug.taken",
    )


@pytest.mark.tasks
async def test_review_steps_and_profiles_are_webhooks_without_words(serve, launch):
    receiver, gateway = await serve(Receiver()), await launch(webhooks=LOCAL)
    ann = await join(gateway, "Ann", "EDITOR")
    of = {"entryId": (await ann.create("Zebra"))["id"], "revision": 1}
    await hook(gateway, receiver.url)
    await ann.mutate("submitForReview", **of, note="Zebra")
    for approve in (False, True):
        await gateway.editor.mutate("review", **of, approve=approve, note="Zebra")
    await drained(gateway)
    await ann.mutate("updateProfile", "id", profile={"name": "Zebra"})
    await drained(gateway)
    assert [call.json["type"] for call in receiver.calls] == [
        *("review.requested", "review.changes_requested", "review.approved", "profile.changed")
    ]
    assert of["entryId"] in receiver.calls[-1].json["data"]["keys"]
    assert not [call for call in receiver.calls if b"Zebra" in call.body]


@pytest.mark.tasks
async def test_invitations_resets_and_notifications_go_by_mail(
    serve, launch, tmp_path, monkeypatch
):
    monkeypatch.setattr(links, "RESET_ANSWER_SECONDS", 0)
    smtp = await serve(MailServer(tmp_path))
    gateway = await launch(mail=smtp.settings)
    assert (await invite(gateway, "Bob", "EDITOR"))["mailed"]
    await drained(gateway)
    bob, secret = Browser(gateway.http), secret_in(smtp.messages[0].get_content())
    assert not await gateway.sql(
        "select from {p}_deliveries t where strpos(t::text, $1) > 0", secret
    )
    await bob.form("password", link=secret, name="Bob", password="first password")

    answers = [await bob.form("reset", email=f"{name}@press.example") for name in ("bob", "nobody")]
    assert [(each.status_code, each.text) for each in answers] == [(200, "{}")] * 2
    await drained(gateway)
    await bob.form(
        "password", link=secret_in(smtp.messages[1].get_content()), password="second password"
    )
    assert await (await sign_in(gateway, "Bob", "second password")).is_signed_in()

    title, note = "=?utf-8?q?x?=\r\nBcc: eve@other.example é", "<b>One</b>\r\n.\r\nTwo"
    entry = await gateway.author.create(title, publish=False)
    await gateway.author.mutate("submitForReview", entryId=entry["id"], revision=1, note=note)
    await drained(gateway)
    mail = smtp.messages[2]
    assert mail["Subject"].endswith("review of “=?utf-8?q?x?= Bcc: eve@other.example é”")
    assert (mail["Bcc"], mail["From"]) == (None, "The Gazétte <desk@press.example>")
    assert "> <b>One</b>\n> .\n> Two" in mail.get_content()
    assert mail.get_content_type() == "text/plain"

    await bob.mutate("chooseMail", "id", kinds=["MENTIONED"])
    await gateway.author.mutate("submitForReview", entryId=entry["id"], revision=1)
    await say(gateway.author, entry, "@Bob")
    await drained(gateway)
    assert (smtp.recipients, len(await inbox(bob))) == (["bob@press.example"] * 4, 3)


@pytest.mark.tasks
@pytest.mark.parametrize(
    ("settings", "script", "status", "note"),
    [
        ({}, ["451 Try later"], "PENDING", "451"),
        ({}, ["550 No such box"], "FAILED", "550"),
        ({"password": "wrong"}, [], "PENDING", "535"),
        ({"ca_file": None}, [], "PENDING", "certificate"),
    ],
)
async def test_a_mail_fault_fails_nothing_else(
    serve, launch, tmp_path, settings, script, status, note
):
    smtp = await serve(MailServer(tmp_path))
    smtp.script, gateway = [*script], await launch(mail=smtp.settings | settings)
    await invite(gateway, "Ann")

    async def tried():
        page = await gateway.admin("{ deliveries { nodes { id status lastError } } }")
        return page["nodes"][0]["lastError"] and page["nodes"][0]

    row = await eventually(tried)
    assert (row["status"], smtp.messages) == (status, [])
    assert note in row["lastError"]
    assert await gateway.editor.create()
    if script:
        await gateway.admin.mutate("retryDelivery", "id", id=row["id"])
        await eventually(lambda: smtp.messages)


@given(st.text(max_size=300), st.text())
def test_any_text_stays_in_its_place_in_a_mail(subject, body):
    raw = Letter(subject, body).encoded("a@b.example", "c@d.example", "1", NOON)
    mail = message_from_bytes(raw, policy=policy.default)
    assert (len(mail), mail.get_content()) == (9, body)
    assert max(map(len, raw.split(b"\r\n"))) < 998
