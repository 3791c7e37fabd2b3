"""Relay connections over a `Page`."""

from typing import Any

import strawberry

from domain.core.paging import Page
from schema.core.fields import computed, field


@strawberry.type(description="Where a page stands in its list.")
class PageInfo:
    has_next_page: bool = field("Whether more follow.")
    has_previous_page: bool = field("Whether the page starts after a cursor.")
    start_cursor: str | None = field("The cursor of the page's first node.")
    end_cursor: str | None = field("Pass it as `after` to get the next page.")


async def _total(root: Page[Any]) -> int:
    return await root.count()


def connection(node: Any, *, may_vanish: bool = False) -> Any:
    """Make the types `<Node>Connection` and `<Node>Edge`."""
    name = node.__name__
    edge = _type(
        f"{name}Edge",
        f"A {name} with its cursor.",
        cursor=(str, field("Pass it as `after` to go on from here.")),
        node=(node | None, field("Null if it was hidden while the page was being read."))
        if may_vanish
        else (node, field(f"The {name}.")),
    )
    return _type(
        f"{name}Connection",
        f"One page of a list of {name}.",
        nodes=(list[node], field("The page's nodes.")),
        edges=(list[edge], field("The page's nodes with their cursors.")),  # type: ignore[valid-type]
        page_info=(PageInfo, computed(lambda root: root, "Where the page stands.", stable=True)),
        total_count=(
            int,
            computed(_total, "The length of the whole list.", cost=1000, stable=True),
        ),
    )


def _type(name: str, description: str, **fields: tuple[Any, Any]) -> Any:
    members = {key: declared for key, (_, declared) in fields.items()}
    members["__annotations__"] = {key: annotation for key, (annotation, _) in fields.items()}
    return strawberry.type(type(name, (), members), description=description)
