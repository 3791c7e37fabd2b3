"""Settling each clash alone, without losing what no one disputed."""

from itertools import chain, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from domain.editing.clashes import Referee, Side
from domain.editing.text_merging import merge_text
from tests.editing.random_prose import faults, versions

A, B, C = "Boats came in.", "Bread was sold.", "Cats slept."


def text(*paragraphs):
    return "\n\n".join(paragraphs)


def settled(base, ours, theirs, *choices):
    return merge_text(base, ours, theirs, Referee(choices))


@pytest.mark.parametrize("end", ["", "\n"])
def test_two_closing_paragraphs_can_both_stay(end):
    sides = A + end, text(A, B) + end, text(A, C) + end
    assert settled(*sides, Side.BOTH) == text(A, C, B) + end


@pytest.mark.parametrize("side", Side)
def test_an_edit_follows_a_paragraph_that_moved(side):
    base, added, swapped = text(A, B, C), text(A, f"{B} Twice.", C), text(A, C, B)
    assert settled(base, added, swapped, side) == text(A, C, f"{B} Twice.")
    assert settled(base, swapped, added, side) == text(A, C, f"{B} Twice.")


def test_equal_lines_that_each_side_added_elsewhere_both_stay():
    mine, other = "```\nmine\n```", "```\nyours\n```"
    result = settled(text(A, B, C), text(A, C, B, mine), text(A, other, B, C))
    assert result == text(A, other, C, B, mine)


D, TABLE = "Dogs bark.", "|a|\n|-|\n"
MAYOR, VOTE = "The mayor spoke.", "The vote is on Monday at the town hall."


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ([A, B, C, D], [A, C, B, D], [A, B, C, "## Dogs", D], [A, C, B, "## Dogs", D]),
        (
            [A, B, "- 1", C],
            [B, A, "- 1\n- 2", C],
            [A, B, "- 1", "New.", C],
            [B, A, "- 1\n- 2", "New.", C],
        ),
        (
            ["The ferry is late.", B, C],
            [B, C, "The bar is open."],
            [B, C],
            [B, C, "The bar is open."],
        ),
        (
            [A, B, C, f"{MAYOR} {VOTE}"],
            [B, A, C, MAYOR, VOTE],
            [A, B, C, f"The judge spoke. {VOTE}"],
            [B, A, C, "The judge spoke.", VOTE],
        ),
        ([A, B, C], [B, A, C, "New end."], [A, B, C, "New end.", D], [B, A, C, "New end.", D]),
    ],
)
def test_a_move_does_not_disturb_what_is_added_elsewhere(base, ours, theirs, merged):
    assert merge_text(text(*base), text(*ours), text(*theirs), referee := Referee()) == text(
        *merged
    )
    assert referee.clashes == []


def test_a_person_places_a_new_line_whose_neighbours_were_parted():
    sides = text(A, B, C, D), text(D, A, B, C), text(A, B, C, D, "End.")
    assert settled(*sides, Side.OURS) == text(D, "End.", A, B, C)
    assert settled(*sides, Side.THEIRS) == text(D, A, B, C, "End.")
    tables = [
        text(TABLE + "\n".join(f"|{row}|" for row in rows), C)
        for rows in ("xy", "yx", "xyz", "yzx", "yxz")
    ]
    assert [settled(*tables[:3], side) for side in (Side.OURS, Side.THEIRS)] == tables[3:]


def test_a_choice_decides_only_the_words_that_collide():
    sides = "The high tide came early.", "The low tide came late.", "The neap tide came early."
    assert settled(*sides, Side.THEIRS) == "The neap tide came late."


def test_a_sentence_that_moved_into_a_clash_stays():
    sides = text(f"{A} {B}", "Mid.", C), text(f"{A} {B}", "Mid.", f"{C} Mine.")
    assert settled(*sides, text(A, "Mid.", f"{C} {B}")) == text(A, "Mid.", f"{C} Mine. {B}")


def test_a_paragraph_that_one_side_deleted_does_not_return_by_a_move():
    assert settled(text(A, B, C), text(A, B), text(C, A, B)) == text(A, B)


def test_an_edit_follows_a_paragraph_that_was_split_or_joined():
    base, edited = text(A, f"{MAYOR} {VOTE}", C), text(A, f"{MAYOR} {VOTE}".replace("hall", "pub"))
    parted = text(A, MAYOR, VOTE, C)
    assert settled(base, parted, edited) == text(A, MAYOR, VOTE.replace("hall", "pub"))
    assert settled(text(A, B, C), f"{A} {C}", text(A, B, C, D)) == text(f"{A} {C}", D)


def test_windows_line_ends_merge_as_others_do():
    sides = text(A, B, C), text(A, C, B, "Mine."), text(A, f"{B} Twice.", C)
    merged = settled(*(side.replace("\n", "\r\n") for side in sides))
    assert merged == settled(*sides).replace("\n", "\r\n")


def test_both_passages_end_with_their_full_stop():
    result = settled(text(A, B, C), text(A, D), f"{A} {VOTE}", Side.BOTH, Side.BOTH)
    assert VOTE in result
    assert D in result


LATE = VOTE.replace("Monday", "Friday")


@pytest.mark.parametrize(
    "sides",
    [
        ([A, VOTE, B, C], [A, C], [A, B, LATE, C]),
        ([A, VOTE, C], [LATE, C], [A, C]),
    ],
)
def test_an_edit_to_a_deleted_paragraph_clashes_wherever_it_now_is(sides):
    texts = [text(*side) for side in sides]
    assert {LATE in settled(*texts, side) for side in (Side.OURS, Side.THEIRS)} == {True, False}


def test_a_paragraph_that_moved_is_not_repeated_by_an_edit():
    sides = text(A, B, VOTE, C, D), text(A, LATE, C, D), text(A, B, C, D, VOTE)
    assert settled(*sides) == text(A, C, D, LATE)


def test_a_sentence_stays_though_its_line_cannot_be_followed():
    base = text(A, f"{MAYOR} {VOTE}")
    parted = text(A, "The judge spoke.", VOTE.replace("vote", "poll"))
    for side in Side:
        assert "spoke." in settled(base, f"{A} {MAYOR} {VOTE}", parted, side, side)


def test_both_sentences_on_one_line_end_with_their_full_stop():
    sides = text(A, VOTE, C), text(A, "Nobody knows when.", C), text(A, f"{VOTE[:-5]}pub.", C)
    assert "pub. Nobody knows when." in settled(*sides, Side.BOTH)


def test_random_edits_of_prose_are_neither_dropped_nor_repeated_nor_undone():
    assert {seed: found for seed in range(1500) if (found := faults(versions(seed))[0])} == {}


def test_a_text_of_very_many_lines_is_merged():
    base = "".join(f"{n % 50}\n" for n in range(50_000))
    assert settled(base, f"x\n{base}q\n", f"y\n{base}z\n").startswith("x\n0\n")


@st.composite
def version(draw, mark):
    """Five paragraphs, some of them edited, deleted, moved, added, split or joined.

    No word occurs twice.
    """
    paragraphs = [[f"p{n}w{w}" for w in range(6)] for n in range(5)]
    verbs = st.sampled_from(["replace", "extend", "delete", "move", "add", "split", "join"])
    steps = st.tuples(verbs, st.integers(0, 5), st.integers(0, 5))
    for step, (verb, n, m) in enumerate(draw(st.lists(steps, max_size=3)) if mark else ()):
        place, word = n % len(paragraphs), f"{mark}{step}"
        if verb == "replace":
            paragraphs[place][m % len(paragraphs[place])] = word
        elif verb == "extend":
            paragraphs[place].append(word)
        elif verb == "delete":
            del paragraphs[place]
        elif verb == "split":
            halves = paragraphs[place][:3], paragraphs[place][3:]
            paragraphs[place : place + 1] = filter(None, halves)
        elif verb == "join":
            paragraphs[place : place + 2] = [list(chain(*paragraphs[place : place + 2]))]
        else:
            paragraphs.insert(m, paragraphs.pop(place) if verb == "move" else [word])
    return text(*map(" ".join, paragraphs))


@settings(max_examples=400, derandomize=True, deadline=None)
@given(version(""), version("ours"), version("theirs"))
def test_no_choice_drops_what_neither_side_deleted(base, ours, theirs):
    merge_text(base, ours, theirs, referee := Referee())
    old, mine, other = (set(each.split()) for each in (base, ours, theirs))
    offered = [[side for side in Side if getattr(c, side) is not None] for c in referee.clashes]
    for choices in product(*offered):
        result = set(merge_text(base, ours, theirs, again := Referee(choices)).split())
        assert again.clashes == referee.clashes
        assert mine & other <= result <= mine | other
        refused = {
            word
            for clash, choice in zip(referee.clashes, choices, strict=True)
            if choice is not Side.BOTH
            for word in (clash.theirs if choice is Side.OURS else clash.ours).split()
        }
        assert (mine | other) - old - refused <= result


async def test_each_clash_has_its_own_choice_and_the_loser_is_in_the_history(gateway, editor):
    entry = await editor.create("Title", body=text("One.", "Two.", "End."))
    ours = {"title": "Ours", "body": text("One, ours.", "Two, ours.", "End.", "Mine.")}
    draft = {"entryId": entry["id"], "baseRevision": 1, "expectedVersion": 0}
    await editor.mutate("saveDraft", "version", **draft, content=ours)
    theirs = text("One, theirs.", "Two, theirs.", "End.", "Yours.")
    await gateway.admin.save(entry, title="Theirs", body=theirs)

    commit = {"entryId": entry["id"], "expectedVersion": 1}
    for bad in ({}, {"each": ["OURS"]}, {"keep": "BOTH"}, {"keep": "OURS", "each": []}):
        refusal = await editor.refusal_of("commitDraft", **commit, settle={"revision": 2, **bad})
        assert refusal["code"] == "request.invalid"
    settle = {"revision": 2, "each": ["THEIRS", "OURS", "THEIRS", "BOTH"]}
    shown = "head { number title body } revision(number: 3) { title body }"
    body = text("One, ours.", "Two, theirs.", "End.", "Yours.", "Mine.")
    assert await editor.mutate("commitDraft", shown, **commit, settle=settle) == {
        "head": {"number": 4, "title": "Theirs", "body": body},
        "revision": ours,
    }
