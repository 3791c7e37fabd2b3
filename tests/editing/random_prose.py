"""Random edits of prose by two writers, and what is wrong with a merge of them."""

import re
from collections import Counter
from itertools import chain, count, islice, product
from random import Random

from domain.editing.clashes import Referee, Side
from domain.editing.text_merging import merge_text

COMMON = ["the", "the", "a", "of", "in", "and", "to", "was", "on", "council", "said"]
VERBS = ["edit", "edit", "add", "rule", "delete", "move", "split", "join"]


def versions(seed):
    """A base and two sides. Words with a number occur once, so that they can be followed."""
    random, numbers = Random(seed), count()

    def sentence():
        words = [
            random.choice(COMMON) if n and random.random() < 0.45 else f"w{next(numbers)}"
            for n in range(random.randint(4, 10))
        ]
        return " ".join(words).capitalize() + "."

    def paragraph():
        return [sentence() for _ in range(random.randint(1, 3))]

    def edited(base):
        side = [list(each) for each in base]
        for verb in random.choices(VERBS, k=random.randint(1, 4)):
            n, to = random.randrange(len(side)), random.randint(0, len(side))
            here = side[n]
            if verb in {"add", "rule"}:
                side.insert(to, paragraph() if verb == "add" else ["---"])
            elif here == ["---"]:
                continue
            elif verb == "edit":
                words = here[at := random.randrange(len(here))][:-1].split()
                words[random.randrange(len(words))] = f"w{next(numbers)}"
                here[at] = " ".join(words).capitalize() + "."
            elif verb == "delete":
                del side[n]
            elif verb == "move":
                side.insert(to, side.pop(n))
            elif verb == "split":
                side[n : n + 1] = filter(None, (here[:1], here[1:]))
            elif ["---"] not in side[n : n + 2]:
                side[n : n + 2] = [list(chain(*side[n : n + 2]))]
        return side

    base = [paragraph() for _ in range(random.randint(5, 6))]
    return ["\n\n".join(map(" ".join, each)) for each in (base, edited(base), edited(base))]


def marks(text):
    return re.findall(r"w\d+", text.lower())


def faults(sides):
    """The kinds of fault in a merge under any choices, and whether it clashed."""
    merge_text(*sides, referee := Referee())
    old, mine, other = (set(marks(each)) for each in sides)
    offered = [[side for side in Side if getattr(c, side) is not None] for c in referee.clashes]
    found = set()
    for choices in islice(product(*offered), 81):
        merged = merge_text(*sides, Referee(choices))
        words = Counter(marks(merged))
        refused = " ".join(
            clash.theirs if choice is Side.OURS else clash.ours
            for clash, choice in zip(referee.clashes, choices, strict=True)
            if choice is not Side.BOTH
        )
        owed = (mine & other) | ((mine | other) - old - set(marks(refused)))
        rules = max(each.count("---") for each in sides) - refused.count("---")
        checks = {
            "dropped": owed - set(words),
            "dropped a rule": merged.count("---") < rules,
            "repeated": not choices and max(words.values(), default=0) > 1,
            "revived": not choices and (old - (mine & other)) & set(words),
            "lost a stop": set(choices) <= {Side.BOTH}
            and re.search(r"\w$|\b[a-z]\w* W", merged, re.M),
        }
        found |= {kind for kind, failed in checks.items() if failed}
    return found, bool(referee.clashes)
