"""Ghost's cards, whose HTML counts on its styles and scripts, as HTML that stands alone."""

from lxml.html import HtmlElement

from domain.importing import blocks
from domain.importing.shelf import Shelf

_CONTROLS = (
    "kg-audio-player",
    "kg-audio-thumbnail",
    "kg-video-overlay",
    "kg-video-player-container",
    "kg-toggle-card-icon",
    "kg-file-card-icon",
    "kg-bookmark-icon",
)


def simplify_cards(body: HtmlElement, shelf: Shelf) -> None:
    for name in _CONTROLS:
        for control in body.find_class(name):
            control.drop_tree()
    for toggle in body.find_class("kg-toggle-card"):
        toggle.tag = "details"
        for heading in toggle.find_class("kg-toggle-heading"):
            heading.tag, heading.text, heading[:] = "summary", heading.text_content().strip(), []
    for callout in body.find_class("kg-callout-card"):
        sign = "".join(each.text_content() for each in callout.find_class("kg-callout-emoji"))
        for emoji in callout.find_class("kg-callout-emoji"):
            emoji.drop_tree()
        opener, closer = body.makeelement("p"), body.makeelement("p")
        opener.text, closer.text = shelf.keep(blocks.callout("note", sign)), shelf.keep(":::")
        callout.addprevious(opener)
        callout.addnext(closer)
