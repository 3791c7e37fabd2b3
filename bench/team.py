"""What a scope adds to an editor's list, and what a flood of sign-ins takes from readers."""

import argparse
import statistics
import subprocess
import time
from typing import Any

import httpx

from bench.harness import DURATION, HERE, WARMUP, Postgres, masthead, measure, postgres, print_table

DESK = (HERE / "queries/desk.graphql").read_text()
COUNTED = DESK.replace("nodes {", "totalCount nodes {", 1)
CREATE_TOKEN = """mutation($name: String!, $scope: ScopeInput) {
  createToken(name: $name, role: EDITOR, scope: $scope) }"""
CREATE_ENTRY = """mutation($title: String, $term: ID) {
  createEntry(content: {title: $title, terms: [{id: $term}]}) { id } }"""
CASES = {"A page of 50": DESK, "With `totalCount`, after a write": COUNTED, "Again": COUNTED}
ROUNDS = 40
FLOODS = {"default limits": "10", "limits lifted, so every guess is hashed": "1000000"}


def ask(http: httpx.Client, token: str, query: str, **variables: Any) -> Any:
    headers = {"Authorization": f"Bearer {token}"}
    answer = http.post("/graphql", json={"query": query, "variables": variables}, headers=headers)
    assert "errors" not in answer.json(), answer.text
    return next(iter(answer.json()["data"].values()))


def scopes(pg: Postgres, http: httpx.Client, admin: str) -> dict[str, Any]:
    by_use = "select unnest(head_terms) from masthead_entries group by 1 order by count(*) desc"
    terms = pg.sql(by_use, "product").split()
    new = ask(http, admin, 'mutation { createTerm(name: "A new section") { id } }')
    return {
        "none": None,
        "a type": {"types": ["post"]},
        "ten terms": {"terms": terms[:10]},
        "one term": {"terms": terms[:1]},
        "a term with no entry": {"terms": [new["id"]]},
    }


def lists(pg: Postgres, url: str, admin: str) -> None:
    """One request at a time. The scopes take turns, so that noise reaches all alike."""
    with httpx.Client(base_url=url, trust_env=False, timeout=30) as http:
        limits = scopes(pg, http, admin)
        tokens = {
            name: ask(http, admin, CREATE_TOKEN, name=name, scope=scope)
            for name, scope in limits.items()
        }
        times: dict[tuple[str, str], list[float]] = {}
        for n in range(ROUNDS):
            ask(http, admin, CREATE_ENTRY, title=f"Round {n}", term=limits["one term"]["terms"][0])
            for case, query in CASES.items():
                for name, token in tokens.items():
                    start = time.perf_counter()
                    ask(http, token, query)
                    times.setdefault((name, case), []).append(time.perf_counter() - start)
        ms = {key: 1000 * statistics.median(each) for key, each in times.items()}
        rows = [
            [
                name,
                f"{ask(http, token, COUNTED)['totalCount']:,}",
                *(f"{ms[name, c]:.1f} ms, {ms[name, c] / ms['none', c]:.2f}×" for c in CASES),
            ]
            for name, token in tokens.items()
        ]
    print_table(["Scope", "Entries", *CASES], rows)


def flood(url: str, pid: int, entries: int) -> list[str]:
    """The middle one of three rounds."""
    reads = f"{url}/graphql", HERE / "queries/entry.graphql", pid, entries
    wrk = ["wrk", "-t1", "-c200", f"-d{WARMUP + DURATION + 5}s", "-s", f"{HERE}/sign_in.lua"]
    pairs = []
    for _ in range(3):
        before = measure(*reads).rate
        with subprocess.Popen(
            [*wrk, f"{url}/console/sign-in"], stdout=subprocess.DEVNULL
        ) as guesses:
            pairs.append((before, measure(*reads).rate))
            guesses.terminate()
    _, (calm, flooded), _ = sorted(pairs, key=lambda pair: pair[1] / pair[0])
    return [f"{calm:,.0f}", f"{flooded:,.0f}", f"{flooded / calm:.0%}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    entries, rows = parser.parse_args().entries, []
    with postgres() as pg:
        database = pg.with_entries(entries)
        with masthead(database) as command:
            admin = command.token()
            lists(pg, command.serve().url, admin)
        for name, attempts in FLOODS.items():
            with masthead(database, MASTHEAD_ACCOUNTS__SIGN_IN_ATTEMPTS=attempts) as command:
                server = command.serve()
                rows.append([name, *flood(server.url, server.pid, min(entries, 1000))])
    print()
    print_table(["200 connections guess", "Reads/s before", "During", "Kept"], rows)


if __name__ == "__main__":
    main()
