"""The terms of publications, cached for as long as the epoch stays the same."""

from collections.abc import Sequence

from domain.content.terms import Term
from domain.publishing.publications import Publication
from services.content.product import Product
from stores.content.terms import TermStore

MAX_TERMS = 20_000


class TermCache:
    """Every change to a term raises the epoch, which is read with each publication."""

    def __init__(self, product: Product) -> None:
        self._terms = product.batched(product.store(TermStore).get)
        self._epoch = -1
        self._named: dict[tuple[str, str], Term | None] = {}
        """By id and language. None for one that was removed."""

    async def of(self, publications: Sequence[Publication]) -> list[list[Term]]:
        """The terms of each stored publication, named in its language."""
        epoch = max((each.epoch for each in publications), default=0)
        if epoch > self._epoch or len(self._named) > MAX_TERMS:
            self._epoch, self._named = max(epoch, self._epoch), {}
        named = self._named  # what is loaded now must not outlive this epoch
        keys = [[(id, each.language) for id in each.term_ids] for each in publications]
        if missing := [key for its in keys for key in its if key not in named]:
            found = await self._terms.load(id for id, _ in missing)
            for id, language in missing:
                named[id, language] = found[id].in_language(language) if id in found else None
        # Two of a publication's terms may have been merged into one.
        return [[*{term.id: term for key in its if (term := named[key])}.values()] for its in keys]
