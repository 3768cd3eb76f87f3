"""A checked request for a tree. Checking needs no torch, so a refusal is quick."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from raytaxo.errors import InputError
from raytaxo.text.checks import checked_term, checked_terms, definitions_of
from raytaxo.text.languages import check_language
from raytaxo.text.terms import fold

if TYPE_CHECKING:
    from raytaxo.mining import Evidence


@dataclass(frozen=True)
class BuildRequest:
    terms: tuple[str, ...]
    root: str | None
    definitions: dict[str, str]
    corpus: Evidence | None

    @classmethod
    def of(
        cls,
        terms: Iterable[str],
        root: str | None = None,
        definitions: Mapping[str, str | None] | None = None,
        corpus: Evidence | None = None,
    ) -> BuildRequest:
        ordered = checked_terms(terms)
        return cls(
            ordered,
            None if root is None else _among(checked_term(root), ordered),
            definitions_of(ordered, definitions or {}),
            checked_corpus(corpus),
        )

    def check_language(self, language: str) -> None:
        check_language(self.terms, language)


def checked_corpus(corpus: Evidence | None) -> Evidence | None:
    if corpus is not None and not hasattr(corpus, "links"):
        raise InputError("The corpus must be the evidence that raytaxo.mine(texts) returns.")
    return corpus


def _among(root: str, terms: tuple[str, ...]) -> str:
    if not root:
        raise InputError("The root is blank. Name one of the terms, or leave it out.")
    spellings = {fold(term): term for term in reversed(terms)}
    if root in terms:
        return root
    if fold(root) in spellings:
        return spellings[fold(root)]
    close = get_close_matches(fold(root), spellings, n=1, cutoff=0.75)
    hint = f"Did you mean {spellings[close[0]]!r}?" if close else "Add it to them."
    raise InputError(f"The root {root!r} is not one of the terms. {hint}")
