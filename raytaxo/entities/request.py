"""A checked request to classify. Checking needs no torch, so a refusal is quick."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

from raytaxo.entities.classifier.settings import ENCODERS
from raytaxo.entities.rules import Rules, shipped_rules
from raytaxo.errors import InputError, LimitError
from raytaxo.formats import read_taxonomy
from raytaxo.policy.gold import by_label
from raytaxo.policy.request import checked_corpus
from raytaxo.taxonomy import Taxonomy
from raytaxo.text.checks import checked_term, checked_terms, definitions_of
from raytaxo.text.languages import check_language, choose_language

if TYPE_CHECKING:
    from raytaxo.mining import Evidence

MAX_CONCEPTS = 10_000
MAX_SEEDS = 500_000

type Seeds = Taxonomy | str | PathLike[str] | Iterable[tuple[str, str]]
"""A taxonomy, its file, or (child, parent) pairs."""


@dataclass(frozen=True)
class ClassifyRequest:
    entities: tuple[str, ...]
    concepts: tuple[str, ...]
    corpus: Evidence | None
    seeds: list[tuple[str, str]]
    rules: Rules
    language: str
    definitions: dict[str, str]
    links: list[tuple[str, str]]  # among the concepts, as their owner gave them
    hierarchy: bool

    @classmethod
    def of(
        cls,
        entities: Iterable[str],
        concepts: Iterable[str] | Taxonomy,
        corpus: Evidence | None = None,
        seeds: Seeds | None = None,
        language: str | None = None,
        rules: Rules | str | PathLike[str] | None = None,
        *,
        definitions: Mapping[str, str | None] | None = None,
        hierarchy: bool = False,
    ) -> ClassifyRequest:
        """A term that is in both lists counts as a concept."""
        links: list[tuple[str, str]] = []
        if isinstance(concepts, Taxonomy):
            tree = by_label(concepts, lambda concept: concept.label_in(language or "en").strip())
            live = {
                c.id: c.definition for c in tree.concepts.values() if not c.metadata.get("obsolete")
            }
            links = [
                (e.child, e.parent) for e in tree.edges if e.child in live and e.parent in live
            ]
            concepts, definitions = list(live), {**live, **(definitions or {})}
        members, classes = checked_terms(entities, "entities"), checked_terms(concepts, "concepts")
        if len(classes) > MAX_CONCEPTS:
            raise LimitError(f"There are {len(classes):,} concepts; the limit is {MAX_CONCEPTS:,}.")
        checked_corpus(corpus)
        language = language or (corpus.language if corpus else None)
        # Entities may well have Latin names in a Chinese list, so the concepts decide.
        if language is None and choose_language(classes) == "zh":
            language = "zh"
        language = choose_language([*classes, *members], language)
        check_language(classes, language)
        if language == "en":
            check_language(members, language)
        if corpus is not None and corpus.language != language:
            raise InputError(f"The corpus was mined as {corpus.language!r}, not as {language!r}.")
        if not isinstance(rules, Rules):
            rules = (
                Rules.read(rules or shipped_rules(language))
                if rules or language in ENCODERS
                else Rules()
            )
        listed = set(classes)
        return cls(
            tuple(term for term in members if term not in listed),
            classes,
            corpus,
            [] if seeds is None else seed_pairs(seeds, language),
            rules,
            language,
            definitions_of([*classes, *members], definitions or {}),
            links,
            hierarchy,
        )


def seed_pairs(seeds: Seeds, language: str) -> list[tuple[str, str]]:
    if isinstance(seeds, str | PathLike):
        seeds = read_taxonomy(seeds)
    if isinstance(seeds, Taxonomy):
        labels = {name: concept.label_in(language) for name, concept in seeds.concepts.items()}
        seeds = [(labels[edge.child], labels[edge.parent]) for edge in seeds.edges]
    pairs = list(seeds)
    if len(pairs) > MAX_SEEDS:
        raise LimitError(f"There are {len(pairs):,} seeds; the limit is {MAX_SEEDS:,}.")
    for pair in pairs:
        if not (
            isinstance(pair, tuple | list)
            and len(pair) == 2
            and all(isinstance(term, str) and term.strip() for term in pair)
        ):
            raise InputError(f"A seed is a (child, parent) pair of terms, but {pair!r:.80} is not.")
    distinct = {(child, parent) for child, parent in pairs}
    for term in {term for pair in distinct for term in pair}:
        checked_term(term)
    return sorted(distinct)
