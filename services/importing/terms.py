"""Finding or making the terms that an import names, each once."""

from domain.content.terms import TermRef, TermRequest
from domain.core.actors import Actor
from domain.core.validation import parse, require_storable
from domain.importing.posts import Topic
from services.content import taxonomy
from services.content.product import Product


class Terms:
    def __init__(self, product: Product, actor: Actor, *, dry_run: bool) -> None:
        self._product, self._actor, self._dry_run = product, actor, dry_run
        self.known: dict[Topic, TermRef] = {}

    async def get(self, topic: Topic) -> TermRef:
        if topic not in self.known:
            parent = await self.get(topic.parent) if topic.parent else None
            values = {
                "vocabulary": topic.vocabulary,
                "name": topic.name,
                "slug": topic.slug,
                "description": topic.description,
                "parent_id": parent and parent.id,
            }
            require_storable(values, "term")
            self.known[topic] = await self._ensure(parse(TermRequest, values, "term"))
        return self.known[topic]

    async def _ensure(self, request: TermRequest) -> TermRef:
        async with self._product.transaction(self._actor) as unit:
            if self._dry_run:
                named = request.model_dump(include={"vocabulary", "name", "slug"})
                return (await taxonomy.propose(unit, [named]))[0]
            (term,) = await taxonomy.ensure(unit, [request])
        return term.ref
