"""A checked request for a tree. Checking needs no torch, so a refusal is quick."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import TYPE_CHECKING

from raytaxo.chinese import HAN_CHARACTER
from raytaxo.errors import InputError, LimitError
from raytaxo.policy.words import fold

if TYPE_CHECKING:
    from raytaxo.mining import Evidence

MAX_TERMS = 50_000
MAX_TERM_LENGTH = 300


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
        """Drop blanks and repeats, and put the terms in an order that the input's cannot change."""
        if isinstance(terms, str):
            raise InputError("Give the terms as a list of strings, not as one string.")
        distinct = {_checked(term) for term in terms} - {""}
        if not distinct:
            raise InputError("There are no terms to build a tree from.")
        if len(distinct) > MAX_TERMS:
            raise LimitError(f"There are {len(distinct):,} terms; the limit is {MAX_TERMS:,}.")
        if corpus is not None and not hasattr(corpus, "links"):
            raise InputError("The corpus must be the evidence that raytaxo.mine(texts) returns.")
        ordered = tuple(sorted(distinct, key=lambda term: (fold(term), term)))
        return cls(
            ordered,
            None if root is None else _among(_checked(root), ordered),
            _definitions_of(ordered, definitions or {}),
            corpus,
        )

    def check_language(self, language: str) -> None:
        check_language(self.terms, language)


def check_language(terms: Sequence[str], language: str) -> None:
    """Refuse terms that a model for `language` would turn into nonsense."""
    chinese = sum(bool(HAN_CHARACTER.search(term)) for term in terms) / len(terms)
    if language == "en" and chinese > 0.3:
        raise InputError("These terms are Chinese, but the model is English: use language zh.")
    if language == "zh" and chinese < 0.1:
        raise InputError("These terms are not Chinese, but the model is: use language en.")


def _checked(term: object) -> str:
    if not isinstance(term, str):
        raise InputError(f"A term must be a string, but {term!r} is not.")
    term = term.strip()
    if len(term) > MAX_TERM_LENGTH:
        raise LimitError(
            f"The term {term[:40]!r}... has {len(term):,} characters; "
            f"the limit is {MAX_TERM_LENGTH}."
        )
    return _valid_unicode(term)


def _valid_unicode(text: str) -> str:
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"{text[:40]!a} is not valid Unicode text.") from None
    return text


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


def _definitions_of(terms: tuple[str, ...], given: Mapping[str, str | None]) -> dict[str, str]:
    """A glossary may hold other terms too, and may spell ours in another letter case."""
    exact = {}
    for term, text in given.items():
        if not isinstance(term, str) or not isinstance(text, str | None):
            raise InputError(f"The definition of {term!r} must be a string.")
        if text and text.strip():
            exact[term.strip()] = _valid_unicode(text.strip())
    folded = {fold(term): exact[term] for term in sorted(exact)}
    return {t: text for t in terms if (text := exact.get(t) or folded.get(fold(t)))}
