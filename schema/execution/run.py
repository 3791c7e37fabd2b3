"""Running a plan. Each step handles all objects of its level at once, as a column of values.

No paths are tracked on the way down. A failure takes its value's place in the result, and only
if there was one does a second pass find the paths and spread the nulls.
"""

from collections.abc import Awaitable, Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any, Protocol

import orjson
from graphql import (
    GraphQLError,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLResolveInfo,
    GraphQLSchema,
    default_type_resolver,
)
from graphql.execution.values import VariableValues
from graphql.pyutils import is_awaitable

from domain.core.errors import Refusal, TooLarge
from domain.core.validation import require_storable
from schema.execution.cache import Cache, Load
from schema.execution.errors import coded
from schema.execution.plan import Plan, Selection, Step
from services.core.turns import give_way

MAX_BYTES = 64 * 2**20
"""The cost of an operation only estimates its texts and unpaged lists. This bounds them."""
MIN_RESERVATION = 2**14
MAX_ERRORS = 50
HEAVY_COST = 1000
"""A step that costs this much waits its turn, so that cheap operations go first."""
MAX_CACHED_BYTES = 8 * 2**20
"""What a response holds beyond this is not cached, or it would push everything else out."""
Path = list[str | int]


class Context(Protocol):
    @property
    def audience(self) -> Hashable:
        """What is cached for one audience never serves another."""


@dataclass(slots=True)
class Failure:
    error: Exception


class _NullSpreads(Exception):
    """A value that must not be null is, so the nearest one above that may be becomes null."""


_GONE = object()
"""An object that was hidden between finding and loading it. A list leaves it out."""


@dataclass(slots=True)
class Result:
    data: dict[str, Any] | None
    errors: list[GraphQLError]
    committed: Sequence[str] = ()
    """The keys of the mutations that took effect."""
    size: int = 0
    cache_keys: Collection[str] = ()
    has_loaded: bool = False
    """Whether an object that could have been cached was not."""


class _Overflow(Exception):
    """The response has no room, which ends the whole run and not just one field."""

    def __init__(self, refusal: Refusal) -> None:
        self.refusal = refusal


def _size(value: Any) -> int:
    if isinstance(value, str):
        return len(value if value.isascii() else value.encode())
    return 0 if value is None or isinstance(value, Failure) else len(orjson.dumps(value))


class Run:
    """One execution of a plan."""

    def __init__(
        self,
        schema: GraphQLSchema,
        cache: Cache,
        loaders: Mapping[str, Load],
        plan: Plan,
        variables: VariableValues,
        context: Context,
    ) -> None:
        self._schema = schema
        self._cache = cache
        self._loaders = loaders
        self._plan = plan
        self._variables = variables
        self._context = context
        self.max_bytes = MAX_BYTES
        self.reserve: Callable[[int], Awaitable[None]] | None = None
        """Is told of the bytes that the response gains, and may wait or refuse."""
        self._bytes = self._reserved = 0
        self._committed: list[str] = []
        self._cache_keys: set[str] = set()
        self._has_failures = self._has_loaded = False
        self._errors: list[GraphQLError] = []
        self._selection_of: dict[int, Selection] = {}

    async def result(self, root: object = None) -> Result:
        data: dict[str, Any] = {}
        for step in self._plan.root.steps:
            path: Path = [step.key]
            try:
                (value,) = await self._column(step, [root])
                data[step.key] = (
                    self._apply_failures(step, step.field.type, value, path)
                    if self._has_failures
                    else value
                )
            except _Overflow as overflow:
                self._errors.append(coded(overflow.refusal, step.nodes[:1], path))
                return self._result(None)
            except _NullSpreads:
                return self._result(None)
        return self._result(data)

    def _result(self, data: dict[str, Any] | None) -> Result:
        """A null that spreads to the root hides what earlier mutations did, so errors say it."""
        for error in self._errors if self._committed else ():
            error.extensions = {**(error.extensions or {}), "committed": self._committed}
        keys = tuple(self._cache_keys)
        return Result(data, self._errors, self._committed, self._bytes, keys, self._has_loaded)

    def _is_mutation(self, step: Step) -> bool:
        return step.parent is self._schema.mutation_type and not step.read

    def call(self, step: Step, resolver: Any, source: object) -> Any:
        return resolver(source, self._info(step), **self._arguments(step))

    async def _objects(self, selection: Selection, sources: list[Any]) -> list[Any]:
        await self._spend(len(sources) * selection.bytes)
        columns = []
        for step in selection.steps:
            if len(sources) * step.traits.cost >= HEAVY_COST and len(sources) > 1:
                await give_way()
            if step.as_is and step.read:
                column = list(map(step.read, sources))
                if step.required and None in column:
                    self._has_failures = True
            else:
                column = await self._column(step, sources)
            if step.traits.cost > 1 and not step.selections:
                await self._spend(sum(map(_size, column)))
            columns.append(column)
        if not columns:
            return [{} for _ in sources]
        keys = selection.keys
        return [dict(zip(keys, row)) for row in zip(*columns)]  # noqa: B905

    async def _column(self, step: Step, sources: list[Any]) -> list[Any]:
        try:
            values = (
                list(map(step.read, sources)) if step.read else await self._resolve(step, sources)
            )
            if self._is_mutation(step) and values[0].__class__ is not Failure:
                self._committed.append(step.key)
            return await self._complete(step, step.field.type, values)
        except _Overflow:
            raise
        except Exception as error:
            return [self._fail(error)] * len(sources)

    async def _resolve(self, step: Step, sources: list[Any]) -> list[Any]:
        resolve: Any = step.field.resolve
        info, arguments = self._info(step), self._arguments(step)
        if step.traits.cache_keys:
            self._cache_keys.update(step.traits.cache_keys(arguments))
        if step.traits.batched:
            return list(await resolve(sources, info, **arguments))
        values: list[Any] = []
        for source in sources:
            if values and step.traits.cost >= HEAVY_COST // 10:
                await give_way()
            try:
                value = resolve(source, info, **arguments)
                values.append(await value if is_awaitable(value) else value)
            except Exception as error:
                values.append(self._fail(error))
        return values

    async def _complete(self, step: Step, type: Any, values: list[Any]) -> list[Any]:
        """Turn values of this type into JSON, leaving nulls and failures in place."""
        required = isinstance(type, GraphQLNonNull)
        present = [v for v in values if v is not None and v.__class__ is not Failure]
        if not present:
            done = []
        elif isinstance(type := type.of_type if required else type, GraphQLList):
            lists = [each if each.__class__ is list else list(each) for each in present]
            # Sources may share one list, which would multiply unseen as it is flattened.
            each_size = min((each.bytes for each in step.selections.values()), default=8)
            self._require_room(sum(map(len, lists)) * each_size)
            items = iter(await self._complete(step, type.of_type, list(chain.from_iterable(lists))))
            done = [list(islice(items, len(each))) for each in lists]
        elif not step.selections:
            done = list(map(type.coerce_output_value, present))
        elif not isinstance(type, GraphQLObjectType):
            done = await self._abstract(step, type, present)
        elif load := self._loaders.get(type.name):
            done = await self._cached(step.selections[type.name], load, present)
        else:
            done = await self._objects(step.selections[type.name], present)

        if len(present) == len(values):
            return done
        self._has_failures |= required
        rest = iter(done)
        return [v if v is None or v.__class__ is Failure else next(rest) for v in values]

    async def _abstract(self, step: Step, type: Any, sources: list[Any]) -> list[Any]:
        resolve_type, info = type.resolve_type or default_type_resolver, self._info(step)
        places: dict[str, list[int]] = {}
        for place, source in enumerate(sources):
            places.setdefault(str(resolve_type(source, info, type)), []).append(place)
        done: list[Any] = [None] * len(sources)
        for name, group in places.items():
            members = [sources[place] for place in group]
            results = await self._complete(step, self._schema.get_type(name), members)
            for place, result in zip(group, results, strict=True):
                done[place] = result
                self._selection_of[id(result)] = step.selections[name]
        return done

    async def _cached(self, selection: Selection, load: Load, refs: list[Any]) -> list[Any]:
        """Complete references from the cache, and load only the objects that are not in it."""
        self._cache_keys.update([ref.id for ref in refs])
        view = selection.signature, self._context.audience
        cacheable = selection.signature is not None and self._cache.max_bytes > 0
        done: list[Any] = [None] * len(refs)
        if cacheable:
            done, size = self._cache.get(view, refs)
            await self._spend(size)
        if None not in done:
            return done
        self._has_loaded |= cacheable
        missing = [place for place, fragment in enumerate(done) if fragment is None]
        loaded = await load(self._context, [refs[place] for place in missing], selection.needs)
        sources = [source for source in loaded if source is not None]
        results = iter(await self._objects(selection, sources) if sources else ())
        cacheable = cacheable and not self._has_failures and self._bytes < MAX_CACHED_BYTES
        for place, source in zip(missing, loaded, strict=True):
            if source is None:
                done[place], self._has_failures = _GONE, True
            else:
                # Kept under the version that was loaded, which may be newer than the reference.
                result = next(results)
                done[place] = self._cache.put(view, source, result) if cacheable else result
        return done

    async def _spend(self, size: int) -> None:
        self._require_room(size)
        self._bytes += size
        if self.reserve and (unreserved := self._bytes - self._reserved) > MIN_RESERVATION:
            self._reserved = self._bytes
            try:
                await self.reserve(unreserved)
            except Refusal as refusal:
                raise _Overflow(refusal) from None

    def _require_room(self, size: int) -> None:
        if self._bytes + size > self.max_bytes:
            what = "the bytes of a response (ask for smaller pages)"
            raise _Overflow(TooLarge(what, self.max_bytes))

    def _fail(self, error: Exception) -> Failure:
        self._has_failures = True
        return Failure(error)

    def _apply_failures(self, step: Step, type: Any, value: Any, path: Path) -> Any:
        """Report the failures within a value, and return it with the nulls that they cause."""
        required = isinstance(type, GraphQLNonNull)
        if value is _GONE:
            value = None
        if value is None and required:
            value = Failure(TypeError(f"{step.parent}.{step.nodes[0].name.value} was null."))
        try:
            if isinstance(value, Failure):
                if len(self._errors) < MAX_ERRORS:
                    self._errors.append(coded(value.error, step.nodes[:1], path))
                raise _NullSpreads
            if isinstance(type := type.of_type if required else type, GraphQLList) and value:
                items = enumerate(item for item in value if item is not _GONE)
                return [
                    self._apply_failures(step, type.of_type, item, [*path, n]) for n, item in items
                ]
            if step.selections and isinstance(value, dict):
                selection = step.selections.get(type.name) or self._selection_of[id(value)]
                return {
                    below.key: self._apply_failures(
                        below, below.field.type, value[below.key], [*path, below.key]
                    )
                    for below in selection.steps
                }
        except _NullSpreads:
            if required:
                raise
            return None
        return value

    def _arguments(self, step: Step) -> dict[str, Any]:
        if not step.field.args:
            return {}
        arguments = step.arguments(self._variables)
        if not step.traits.checks_input:
            require_storable(arguments, "")
        return arguments

    def _info(self, step: Step) -> GraphQLResolveInfo[Context]:
        unused: Any = None
        return GraphQLResolveInfo(
            field_name=step.nodes[0].name.value,
            field_nodes=step.nodes,
            return_type=step.field.type,
            parent_type=step.parent,
            path=unused,
            schema=self._schema,
            fragments=self._plan.fragments,
            root_value=None,
            operation=self._plan.operation,
            variable_values=self._variables,
            context=self._context,
            is_awaitable=is_awaitable,
            abort_signal=None,
            async_helpers=unused,
        )
