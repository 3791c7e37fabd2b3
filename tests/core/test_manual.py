"""The examples in the manual, and the example products, on a real server."""

import asyncio
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest
from graphql import OperationType, get_operation_ast, parse, validate

from app.cli import cli
from app.commands import importing
from app.config import AppConfig
from app.graphql.schema import build_schema
from tests.support.cases import ROOT
from tests.support.gateway import http_client
from tests.support.processes import free_port
from tests.support.team import PASSWORD, Browser, secret_in

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
SHAPES_THE_API = {"types", "vocabularies", "gate", "opensearch", "languages", "webhooks"}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def settings_of(page):
    """A page's examples build on each other. Nothing that they name is connected to."""
    merged = {}
    for block in blocks(page, "toml"):
        for key, value in tomllib.loads(block).items():
            merged[key] = merged[key] | value if isinstance(merged.get(key), dict) else value
        AppConfig.model_validate(merged)
    return merged


def leaves(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        yield from leaves(each) if isinstance(each, dict | list) else [(key, each)]


each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


@each_page
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text())
    ):
        linked = page.parent / (target or page.name)
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]


def test_the_manuals_index_has_every_page():
    index = ROOT / "docs/README.md"
    linked = {index.parent / each for each in re.findall(r"\]\(([^)#]*)", index.read_text())}
    assert {page for page in PAGES if page.is_relative_to(index.parent)} - linked == {index}


@each_page
def test_commands_are_ones_that_masthead_takes(page):
    for line in re.findall(r"^(?:\S*/)?masthead (.*)", "".join(blocks(page, "sh")), re.M):
        cli.parse_args(shlex.split(line, comments=True), exit_on_error=False)


@each_page
async def test_settings_and_operations_work(page, launch):
    """In a how-to, every operation runs, with what earlier ones gave as its variables."""
    settings = {key: value for key, value in settings_of(page).items() if key in SHAPES_THE_API}
    if not (examples := blocks(page, "graphql")):
        return
    for type in settings.get("types", {}).values():
        type.pop("melding", None)
    gateway = await launch(**settings, work=False)  # with no tasks, nothing is sent
    known = {}
    for example in examples:
        document = parse(example)
        assert validate(build_schema(gateway.product.config), document) == []
        operation = get_operation_ast(document)
        names = [each.variable.name.value for each in operation.variable_definitions or ()]
        is_whole = operation.operation is not OperationType.SUBSCRIPTION and "…" not in example
        if page.parent.name == "how-to" or (is_whole and not names):
            answer = (await gateway.admin.post(example, **{n: known[n] for n in names})).json()
            assert "errors" not in answer, answer
            known.update(leaves(answer["data"]))


async def test_the_guide_to_moving_in(launch, tmp_path, monkeypatch):
    page, samples = ROOT / "docs/how-to/move-in.md", ROOT / "tests/importing/samples"
    shutil.copytree(samples / "boxes", tmp_path / "site")
    shutil.copy(samples / "gallery/export.xml", tmp_path / "wordpress.xml")
    shutil.copy(samples / "bare-urls/ghost.json", tmp_path)
    for folder in ("uploads", "content"):
        (tmp_path / folder).mkdir()
    monkeypatch.chdir(tmp_path)
    gateway = await launch(**settings_of(page))
    for line in "".join(blocks(page, "sh")).splitlines():
        _, given, _ = cli.parse_args(shlex.split(line)[1:])
        assert await importing.run(gateway.product, *given.args, **given.kwargs) == 0
    assert (await gateway.http.get("/posts/bilge-pump")).is_success


@pytest.mark.parametrize("page", sorted(ROOT.glob("docs/how-to/*.md")), ids=lambda page: page.stem)
def test_a_guides_settings_can_be_added_to_a_new_file(page):
    text = (ROOT / "app/masthead.toml").read_text() + "".join(blocks(page, "toml"))
    assert tomllib.loads(text) == settings_of(page)


@pytest.mark.own_tables
async def test_moving_to_production_ends_signed_in(masthead, prefix):
    page, port = ROOT / "docs/how-to/go-to-production.md", free_port()
    (masthead.folder / "masthead.toml").write_text("".join(blocks(page, "toml")))
    export, *on_the_server = re.findall(r"^masthead (.*)", "".join(blocks(page, "sh")), re.M)
    form = {"email": "editor@gazette.example", "password": PASSWORD}

    with masthead.start("serve", "--port", port, stdout=subprocess.PIPE).stdout as printed:
        public, direct = (printed.readline().split()[-1].decode() for _ in range(2))
    assert public.startswith("https://gazette.example/console#link=")
    assert direct == public.replace("https://gazette.example", f"http://127.0.0.1:{port}")
    async with http_client(f"http://127.0.0.1:{port}") as http:
        await Browser(http).form("password", link=secret_in(public), name="The editor", **form)
    masthead.run(*export.split())

    masthead.env["MASTHEAD_PREFIX"] = f"{prefix}b"
    imported, reset = (masthead.run(*line.split()) for line in on_the_server)
    assert "masthead account reset" in imported.stderr
    async with http_client(masthead.serve().url) as http:
        browser = Browser(http)
        await browser.form("password", link=secret_in(reset.stdout), password=PASSWORD)
        assert await browser("{ viewer { role } }") == {"role": "ADMIN"}


@pytest.mark.port
async def test_the_first_requests(gateway):
    (script,) = blocks(ROOT / "docs/api.md", "sh")
    script = script.replace("http://127.0.0.1:8000", str(gateway.http.base_url))
    shell = await asyncio.create_subprocess_exec(
        "bash", "-ec", f"TOKEN={gateway.admin.token}\n{script}"
    )
    assert await shell.wait() == 0
    assert await gateway.anonymous.feed() == ["hello"]


@pytest.mark.parametrize(
    ("name", "folder", "states"),
    [
        ("blog", "posts", {("PUBLISHED", ())}),
        ("wiki", "pages", {("PUBLISHED", ("unsourced",))}),
        ("newsroom", "stories", {("DRAFT", ("draft", "unreviewed_sensitive", "thin"))}),
    ],
)
async def test_the_example_products_judge_by_their_own_policies(launch, name, folder, states):
    home = ROOT / "examples" / name
    settings = tomllib.loads((home / "masthead.toml").read_text())
    settings.pop("prefix", None)
    gateway = await launch(**settings)
    assert await importing.run(gateway.product, home / folder, announce=False) == 0
    entries = (await gateway.editor("{ entries { nodes { state gate { codes } } } }"))["nodes"]
    assert {(each["state"], tuple(each["gate"]["codes"])) for each in entries} == states
