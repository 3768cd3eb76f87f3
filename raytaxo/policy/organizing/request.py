"""A checked request to organize a list. Checking needs no torch, so a refusal is quick."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real

from raytaxo.errors import InputError
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.checks import checked_term, checked_terms


@dataclass(frozen=True)
class OrganizeRequest:
    """`counts` has every term's number, or is empty if they would all be one."""

    terms: tuple[str, ...]
    depth: int | None
    width: int | None
    into: Taxonomy | None
    counts: dict[str, float]
    language: str = "en"
    hidden: tuple[str, ...] | None = ()  # sources of the lexicon not to use; None for all

    @classmethod
    def of(
        cls,
        terms: Iterable[str],
        depth: int | None = None,
        width: int | None = None,
        into: Taxonomy | None = None,
        counts: Mapping[str, float] | None = None,
    ) -> OrganizeRequest:
        """Without `counts`, a term counts as often as it is listed."""
        listed = terms if isinstance(terms, str) else list(terms)
        ordered = checked_terms(listed)
        for name, value, least in (("depth", depth, 1), ("width", width, 2)):
            if value is not None and not (isinstance(value, Integral) and value >= least):
                raise InputError(f"The {name} must be a whole number from {least}, not {value!r}.")
        if into is not None:
            if not isinstance(into, Taxonomy):
                raise InputError("`into` must be a Taxonomy, such as read_taxonomy(path) returns.")
            if all(concept.metadata.get("obsolete") for concept in into.concepts.values()):
                raise InputError("The taxonomy to organize into has no concept to use as a parent.")
        totals = _totals(Counter(listed) if counts is None else counts)
        known = {term: totals.get(term, 0) for term in ordered}
        return cls(ordered, depth, width, into, {} if set(known.values()) == {1} else known)


def _totals(counts: Mapping[str, float]) -> dict[str, float]:
    if not isinstance(counts, Mapping):
        raise InputError('Give the counts as a mapping, such as {"tv": 12}.')
    totals: dict[str, float] = {}
    for term, count in counts.items():
        if not isinstance(count, Real) or not 0 <= count < math.inf:
            raise InputError(f"The count of {term!r} must be a number from 0, not {count!r}.")
        key = checked_term(term)
        totals[key] = totals.get(key, 0) + (int(count) if count % 1 == 0 else float(count))
    return totals
