"""A checked request for a tree. Checking needs no torch, so a refusal is quick."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from raytaxo.errors import InputError
from raytaxo.text.checks import checked_term, checked_terms, definitions_of
from raytaxo.text.terms import spelling_key

if TYPE_CHECKING:
    from raytaxo.mining import Evidence


@dataclass(frozen=True)
class BuildRequest:
    terms: tuple[str, ...]
    root: str | None
    definitions: dict[str, str]
    corpus: Evidence | None
    one_root: bool = False
    language: str = "en"
    hidden: tuple[str, ...] | None = ()  # sources of the lexicon not to use; None for all

    @classmethod
    def of(
        cls,
        terms: Iterable[str],
        root: str | None = None,
        definitions: Mapping[str, str | None] | None = None,
        corpus: Evidence | None = None,
        one_root: bool = False,
        language: str = "en",
    ) -> BuildRequest:
        """A root that is not among the terms, in any spelling, is added to them."""
        ordered = checked_terms(terms)
        if root is not None:
            if not (root := checked_term(root)):
                raise InputError("The root is blank. Name the top term, or leave it out.")
            spellings = [term for term in ordered if spelling_key(term) == spelling_key(root)]
            if not spellings:
                ordered = checked_terms([*ordered, root])
            elif root not in spellings:
                root = spellings[0]
        definitions = definitions_of(ordered, definitions or {})
        return cls(ordered, root, definitions, checked_corpus(corpus), one_root, language)


def checked_corpus(corpus: Evidence | None) -> Evidence | None:
    if corpus is not None and not hasattr(corpus, "links"):
        raise InputError("The corpus must be the evidence that raytaxo.mine(texts) returns.")
    return corpus
