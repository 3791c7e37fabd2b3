"""The gate: whether a page may be listed and indexed, and every reason why not."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BeforeValidator,
    NonNegativeInt,
)

from domain.content.authorship import Mode
from domain.content.policy import GateModel, Policy, Price
from domain.content.states import State, Visibility
from domain.core.actors import Secrecy
from domain.core.errors import Invalid
from domain.core.text import count_words
from domain.core.times import Instant, iso
from domain.core.urls import http_url
from domain.core.validation import parse

VERSION = "1"


# The reasons that hide a page. Every other reason only keeps it out of search engines.
_HIDING = {
    "deleted": Secrecy.HIDDEN,
    "takedown": Secrecy.HIDDEN,
    "private": Secrecy.MEMBERS,
    "gated": Secrecy.MEMBERS,
    "unlisted": Secrecy.UNLISTED,
    "draft": Secrecy.HIDDEN,
    "unpublished": Secrecy.HIDDEN,
    "ai_generated_unreviewed": Secrecy.HIDDEN,
    "stub_provider": Secrecy.HIDDEN,
    "unreviewed_sensitive": Secrecy.HIDDEN,
}


def _checked_url(url: str) -> str:
    """Leave the URL as it is spelt: the gate compares and returns it unchanged."""
    return url and http_url(url) and url


Url = Annotated[str, AfterValidator(_checked_url)]


class Origin(GateModel):
    mode: Mode
    reviewed: bool | None = False


class Facts(GateModel):
    state: State
    visibility: Visibility
    takedown: bool | None = None
    stub_provider: bool | None = None
    sensitive: bool | None = None
    sensitive_reviewed: bool | None = None
    retracted: bool | None = None
    noindex: bool | None = None
    canonical_url: str | None = None
    duplicate_of: str | None = None
    text: str | None = None
    word_count: NonNegativeInt | None = None
    citation_count: NonNegativeInt | None = None
    unsupported_claims: NonNegativeInt | None = None
    authorship: Origin | None = None
    category: str | None = None
    expires_at: Instant | None = None
    price: Price | None = None
    was_public: bool | None = None


def _by_value(enum: type[StrEnum]) -> BeforeValidator:
    """Strict validation takes only an enum's members, and JSON can give only their values."""
    return BeforeValidator(lambda value: enum(value))


class _GivenOrigin(Origin):
    mode: Annotated[Mode, _by_value(Mode)]


class _GivenFacts(Facts):
    """Facts from outside, which need checks that an entry's own do not."""

    state: Annotated[State, _by_value(State)]
    visibility: Annotated[Visibility, _by_value(Visibility)]
    authorship: _GivenOrigin | None = None
    canonical_url: Url | None = None
    duplicate_of: Url | None = None


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    detail: str | None = None

    @property
    def effect(self) -> str:
        return "hidden" if self.code in _HIDING else "noindex"


@dataclass(frozen=True, slots=True)
class Decision:
    reasons: list[Reason]
    canonical: str | None
    version: str = VERSION

    @property
    def codes(self) -> list[str]:
        return [reason.code for reason in self.reasons]

    @property
    def secrecy(self) -> Secrecy:
        levels = (_HIDING.get(reason.code, Secrecy.LISTED) for reason in self.reasons)
        return max(levels, default=Secrecy.LISTED)

    @property
    def indexable(self) -> bool:
        return not self.reasons

    @property
    def listable(self) -> bool:
        return self.secrecy is Secrecy.LISTED

    @property
    def robots(self) -> str:
        if self.indexable:
            return "index, follow"
        return "noindex, follow" if self.listable else "noindex, nofollow"


def decide(facts: Facts, policy: Policy, now: datetime | None) -> Decision:
    reasons = [*_hidden(facts, policy), *_outdated(facts, policy, now), *_weak(facts, policy)]
    return Decision(reasons, facts.duplicate_of or facts.canonical_url or None)


def evaluate(facts: Any, policy: Any, now: datetime | None) -> Decision:
    """Decide on facts and a policy given as JSON, where no type is coerced."""
    return decide(
        parse(_GivenFacts, facts, "facts", strict=True, by_name=False),
        parse(Policy, policy, "policy", strict=True, by_name=False),
        now,
    )


def _hidden(facts: Facts, policy: Policy) -> Iterator[Reason]:
    if facts.state is State.DELETED:
        yield Reason("deleted")
    if facts.takedown:
        yield Reason("takedown")
    if facts.visibility is not Visibility.PUBLIC:
        yield Reason(facts.visibility.value)
    if facts.state in {State.DRAFT, State.SCHEDULED}:
        yield Reason("draft", facts.state.value)
    if facts.state is State.UNPUBLISHED:
        yield Reason("unpublished")
    if not (facts.authorship and facts.authorship.reviewed):
        if facts.authorship and facts.authorship.mode is Mode.AI:
            yield Reason("ai_generated_unreviewed")
        if facts.stub_provider:
            yield Reason("stub_provider")
    sensitive = facts.sensitive or facts.category in policy.sensitive_categories
    if sensitive and not facts.sensitive_reviewed:
        yield Reason("unreviewed_sensitive", facts.category or None)


def _outdated(facts: Facts, policy: Policy, now: datetime | None) -> Iterator[Reason]:
    def since(time: datetime) -> timedelta:
        if now is None:
            raise Invalid("now", "Needed to judge an expiry or a price.")
        return now - time

    if facts.retracted:
        yield Reason("retracted")
    if facts.expires_at and since(facts.expires_at) >= timedelta(0):
        yield Reason("expired", iso(facts.expires_at))
    if facts.price:
        observed = facts.price.observed_at
        if observed is None:
            yield Reason("stale_price", "price has no observation time")
        elif since(observed) / timedelta(milliseconds=1) > policy.price_max_age_ms:
            yield Reason("stale_price", f"observed {iso(observed)}")


def _weak(facts: Facts, policy: Policy) -> Iterator[Reason]:
    if facts.duplicate_of and facts.duplicate_of != facts.canonical_url:
        yield Reason("duplicate_of", facts.duplicate_of)
    if policy.min_words and not facts.was_public and (words := _words(facts)) < policy.min_words:
        yield Reason("thin", f"{words} of {policy.min_words} words")
    if policy.require_sources:
        if facts.citation_count is None:
            raise Invalid("facts.citationCount", "Needed when the policy requires sources.")
        if facts.citation_count < policy.min_sources:
            yield Reason("unsourced", f"{facts.citation_count} of {policy.min_sources} sources")
    if facts.unsupported_claims:
        yield Reason("unsupported_claims", f"{facts.unsupported_claims} claims")
    if not facts.canonical_url:
        yield Reason("missing_canonical")
    if facts.noindex:
        yield Reason("noindex_requested")


def _words(facts: Facts) -> int:
    if facts.word_count is not None:
        return facts.word_count
    if facts.text is None:
        raise Invalid("facts.wordCount", "Give it or text, or set the policy's minWords to 0.")
    return count_words(facts.text)


def can_age(stored_facts: Mapping[str, object]) -> bool:
    """Whether time alone can change the decision on these facts."""
    return "expires_at" in stored_facts or "price" in stored_facts
