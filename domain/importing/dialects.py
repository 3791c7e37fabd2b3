"""What other dialects of Markdown add: boxes, kramdown's attributes, MDX and ids of headings."""

import re
from collections import Counter
from textwrap import dedent

import regex

from domain.content.blocks.kinds import KINDS
from domain.core.slugs import slugify
from domain.importing import blocks
from domain.importing.raw_html import has_hiding
from domain.importing.shelf import Leftovers, Shelf, comment

_COLONS = re.compile(r"(?m)^ {0,3}:{3,}[ \t]*(\{?\.?[\w-]+)?(.*)$")
_HIDDEN_BLOCK = re.compile(rf"(?ms)^(:{{3,}}+) *[\w-]*{blocks.HIDING}.*?(?:^\1[ \t]*$|\Z)")
_HIDDEN_COMPONENT = re.compile(rf"(?s)<((?=[A-Z])\w*{blocks.HIDING}\w*)\b.*?</\1>")
_ALERT = re.compile(r"(?m)^> ?\[!(\w+)\][+-]?(.*)\n((?:>.*\n?)*)")
_INDENTED_BOX = re.compile(
    r'(?m)^(?:!!!|\?\?\?\+?) +(\w+)(?: +"(.*)")? *\n((?:(?: {4}.*|[ \t]*)\n)*(?: {4}.*)?)'
)
_KRAMDOWN_HIDDEN = re.compile(r"\{::comment\}.*?(?:\{:/(?:comment)?\}|\Z)", re.DOTALL)
_KRAMDOWN_CONTENTS = re.compile(r"(?m)^ *(?:[-*+]|1\.) .*\n *\{: *toc *\}\n?")
_KRAMDOWN_ATTRIBUTES = re.compile(r"\{:[^{}\n]*\}")
_KRAMDOWN_STYLED = re.compile(r"(?m)(?:\A|(?<=\n\n))(?:(?! *\{:).+\n)++ *\{:([^{}\n]*)\} *$")
_ABBREVIATION = re.compile(r"(?m)^\*\[[^\[\]\n]+\]:.*")
_HEADING_ATTRIBUTES = re.compile(r"""[ \t]\{((?: *(?:[.#][\w:-]++|[\w-]++="[^"]*+"))++) *\}$""")
_SPACED_LINK = re.compile(r"""\]\(([^\s()<>"']++(?: [^\s()<>"']++)++)\)""")
_FENCED = re.compile(r"(?ms)^( *)(`{3,}+|~{3,}+)([^`\n]*)\n.*?(?:^ *\2[`~]* *$|\Z)")
_CODE_TITLE = re.compile(r"""(?:title|filename)=(?:"([^"`\n]+)"|([^\s"'`,}]+))""")
_MATHJAX = re.compile(r"\ufdd7\(([^\ufdd7$\n]+)\ufdd7\)(?!\d)|\ufdd7\[([^\ufdd7$]+)\ufdd7\]")
_MODULE_LINES = re.compile(r"(?m)^(?:import|export) .*(?:\n.+)*")
_IMPORTED = re.compile(r"""import (\w+) from ["'](.+?)["']""")
_COMPONENT = re.compile(
    r"""<(/?)([A-Z][\w.]*)((?:\s(?:"[^"]*+"|'[^']*+'|\{(?:[^{}]|\{[^{}]*+\})*+\}|[^<>"'{])*+)?/?)>"""
)
_HEADING = re.compile(r"(?m)^(#{1,6}[ \t]+)(.*?)(?:[ \t]+#+)?[ \t]*$")
_NOT_IN_ID = regex.compile(r"\]\([^()]*\)|<[^<>]*>|&\w+;|\b_|_\b|[^\p{L}\p{M}\p{N}_ -]")


def with_callouts(markdown: str, left: Leftovers) -> str:
    """Boxes become callouts. Any other block that Masthead lacks keeps its text."""
    if not re.search(r":::|\[!|!!!|\?\?\?", markdown):
        return markdown
    shelf = Shelf()
    closers: list[str] = []

    def fence(line: re.Match[str]) -> str:
        name, rest = (line[1] or "").lstrip("{."), line[2].strip()
        if not name:
            return closers.pop() if closers and not rest else line[0]
        is_ours = name in KINDS and line[0].lstrip().lstrip(":").startswith(name)
        is_box = not is_ours and name.lower() in blocks.TONES
        if not rest.endswith(":::"):
            closers.append(":::" if is_ours or is_box else "")
        if is_box and not rest.endswith(":::"):
            title = blocks.arguments(rest[1:-1]).get("title", "") if rest[-1:] == "}" else rest
            return blocks.callout(name, title.strip("[]"))
        return line[0] if is_ours else shelf.keep(left.hide(line[0].strip()).replace(":::", ""))

    def box(kind: str, title: str | None, text: str) -> str:
        opener = blocks.callout(kind, (title or "").strip())
        return f"{opener}\n{text.strip()}\n:::\n\n"

    def alert(quote: re.Match[str]) -> str:
        return box(quote[1], quote[2], re.sub(r"(?m)^> ?", "", shelf.restore(quote[3])))

    text = _hide(_HIDDEN_BLOCK, shelf.without_code(markdown), shelf, left)
    text = _ALERT.sub(alert, _COLONS.sub(fence, text))
    text = _INDENTED_BOX.sub(lambda b: box(b[1], b[2], dedent(shelf.restore(b[3]))), text)
    return shelf.restore(text)


def _hide(pattern: re.Pattern[str], text: str, shelf: Shelf, left: Leftovers) -> str:
    return pattern.sub(lambda found: shelf.keep(left.hide(shelf.restore(found[0]))), text)


def without_kramdown(markdown: str, left: Leftovers) -> str:
    if "{:" not in markdown and "*[" not in markdown and not _SPACED_LINK.search(markdown):
        return markdown

    def anchor(attributes: re.Match[str]) -> str:
        id = re.search(r"[ :]#([\w.:-]+)", attributes[0])
        return f'<a id="{id[1]}"></a>' if id else ""

    def styled(block: re.Match[str]) -> str:
        is_hidden = has_hiding(re.sub(r"(?<!\S)\.hidden(?!\S)", "hidden", block[1]))
        return shelf.keep(left.hide(shelf.restore(block[0]))) if is_hidden else block[0]

    shelf = Shelf()
    text = _KRAMDOWN_HIDDEN.sub(
        lambda hidden: shelf.keep(comment(shelf.restore(hidden[0]))), shelf.without_code(markdown)
    )
    text = _hide(_ABBREVIATION, _KRAMDOWN_STYLED.sub(styled, text), shelf, left)
    text = _SPACED_LINK.sub(lambda link: f"]({blocks.destination(link[1])})", text)
    return shelf.restore(_KRAMDOWN_ATTRIBUTES.sub(anchor, _KRAMDOWN_CONTENTS.sub("", text)))


def with_code_titles(markdown: str) -> str:
    """The file name that a theme shows above fenced code becomes a line of its own."""

    def titled(code: re.Match[str]) -> str:
        title = _CODE_TITLE.search(code[3])
        return f"{code[1]}`{title[1] or title[2]}`\n{code[0]}" if title else code[0]

    return _FENCED.sub(titled, markdown) if _CODE_TITLE.search(markdown) else markdown


def with_dollars(markdown: str) -> str:
    r"""A site writes `\\(x\\)` so that MathJax finds `\(x\)` in the page."""
    if "\\\\" not in markdown:
        return markdown
    shelf = Shelf()

    def formula(found: re.Match[str]) -> str:
        dollars, source = ("$", found[1]) if found[1] else ("$$", found[2])
        source = re.sub(r"\\([\\_*])", r"\1", shelf.restore(source))
        return f"{dollars}{source.strip()}{dollars}"

    marked = re.sub(r"(?<!\\)\\\\(?=[()\[\]])", "\ufdd7", markdown)
    return shelf.restore(_MATHJAX.sub(formula, shelf.without_code(marked))).replace(
        "\ufdd7", "\\\\"
    )


def without_mdx(markdown: str, left: Leftovers) -> str:
    """The prose of MDX stays, that within components too."""
    shelf, files = Shelf(), dict(_IMPORTED.findall(markdown))

    def component(tag: re.Match[str]) -> str:
        name, given = tag[2].lower(), blocks.arguments(tag[3].removesuffix("/"))
        if name in blocks.TONES and not tag[3].endswith("/"):
            opener = blocks.callout(given.get("type", name), given.get("title", ""))
            return "\n:::\n" if tag[1] else f"\n{opener}\n"
        source = given.get("src", "")
        source = files.get(source.strip("{}"), "") if source.startswith("{") else source
        if name in {"image", "picture", "img", "figure"} and source:
            return blocks.image(source, given.get("alt", ""))
        return "" if tag[1] else shelf.keep(left.hide(shelf.restore(tag[0])))

    def hidden(source: re.Match[str]) -> str:
        return shelf.keep(comment(shelf.restore(source[0])))

    text = re.sub(r"(?s)\{\s*/\*.*?\*/\s*\}", hidden, shelf.without_code(markdown))
    text = _hide(_HIDDEN_COMPONENT, text, shelf, left)
    text = _COMPONENT.sub(component, _MODULE_LINES.sub(hidden, text))
    text = re.sub(
        r"(?<![\w}=^])\{[A-Za-z_]\w*[.(][^{}\n]*\}", lambda code: left.hide(code[0]), text
    )
    return shelf.restore(text)


def with_heading_ids(markdown: str, *, only_linked: bool) -> str:
    """Give a heading the id that generators give it, where Masthead's own would differ."""
    if "# " not in markdown or (only_linked and "(#" not in markdown):
        return markdown
    shelf, seen = Shelf(), Counter[str]()

    def named(heading: re.Match[str]) -> str:
        if not only_linked and (given := _HEADING_ATTRIBUTES.search(heading[2])):
            own = re.search(r"(?<!\S)#[\w:-]+", given[1])
            bare = heading[1] + heading[2][: given.start()]
            return f"{bare} {{{own[0]}}}" if own else _HEADING.sub(named, bare)
        text = shelf.restore(heading[2])
        id = _NOT_IN_ID.sub("", text).strip().lower().replace(" ", "-")
        seen[id] += 1
        id += f"-{seen[id] - 1}" if seen[id] > 1 else ""
        is_needless = id == slugify(text) or (only_linked and f"(#{id})" not in markdown)
        if is_needless or "{#" in text or not 0 < len(id) <= 200:
            return heading[0]
        return f"{heading[1]}{heading[2]} {{#{id}}}"

    return shelf.restore(_HEADING.sub(named, shelf.without_code(markdown)))
