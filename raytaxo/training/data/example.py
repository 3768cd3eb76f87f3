"""A set of terms with its gold tree or forest, and the hints that the policy is given about it."""

from dataclasses import dataclass, field, replace

from raytaxo.lexicon.lexicon import Recollection
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import TOP, Mention, TermSet
from raytaxo.taxonomy import Concept, Edge, Taxonomy


@dataclass
class Example:
    """The policy sees `definitions`; `glossary` and `synonyms` are all that there are.

    `twins` maps a listed synonym to the term that it repeats. `hidden` is as in a `TermSet`.
    """

    terms: list[str]
    parents: list[int]
    glossary: dict[int, str] = field(default_factory=dict)
    synonyms: dict[int, list[str]] = field(default_factory=dict)
    twins: dict[int, int] = field(default_factory=dict)
    root_given: bool = False
    definitions: dict[int, str] = field(default_factory=dict)
    mentions: dict[int, list[Mention]] = field(default_factory=dict)
    known: dict[int, list[int]] = field(default_factory=dict)
    recalled: dict[int, list[Recollection]] = field(default_factory=dict)
    precedents: dict[int, list[Recollection]] = field(default_factory=dict)
    hidden: tuple[str, ...] | None = None
    seed: int = 0

    @property
    def tops(self) -> list[int]:
        return [term for term, parent in enumerate(self.parents) if parent == TOP]

    @property
    def root(self) -> int:
        return self.parents.index(TOP)

    @property
    def is_forest(self) -> bool:
        """Whether its top terms are the children of "no single root"."""
        return bool(self.known) or len(self.tops) > 1

    def ancestors(self, term: int) -> list[int]:
        """Nearest first."""
        found = []
        while (term := self.parents[term]) != TOP:
            found.append(term)
        return found

    def add(self, term: str, parent: int) -> int:
        self.terms.append(term)
        self.parents.append(parent)
        return len(self.terms) - 1

    def term_set(self) -> TermSet:
        known_tops = [term for term, parents in self.known.items() if not parents]
        given = known_tops if self.known else self.tops if self.root_given else []
        return TermSet(
            self.terms,
            given[0] if len(given) == 1 else None,
            self.definitions,
            self.mentions,
            self.known,
            self.recalled,
            self.precedents,
            self.hidden,
        )

    def request(self) -> BuildRequest:
        request = BuildRequest.of(
            self.terms,
            self.terms[self.root] if self.root_given else None,
            {self.terms[i]: text for i, text in self.definitions.items()},
        )
        return replace(request, hidden=self.hidden)

    def gold(self) -> Taxonomy:
        edges = zip(self.terms, self.parents, strict=True)
        return Taxonomy(
            (Concept(term, term) for term in self.terms),
            (Edge(term, self.terms[parent]) for term, parent in edges if parent != TOP),
        )

    def subset(self, kept: list[int]) -> Example:
        """These terms in this order, each under its nearest kept ancestor."""
        position = {old: new for new, old in enumerate(kept)}
        hints = self.term_set().subset(kept)

        def of_kept[Value](values: dict[int, Value]) -> dict[int, Value]:
            return {position[i]: value for i, value in values.items() if i in position}

        return replace(
            self,
            terms=hints.terms,
            parents=[
                next((position[a] for a in self.ancestors(i) if a in position), TOP) for i in kept
            ],
            glossary=of_kept(self.glossary),
            synonyms=of_kept(self.synonyms),
            twins={i: position[t] for i, t in of_kept(self.twins).items() if t in position},
            definitions=hints.definitions,
            mentions=hints.mentions,
            known=hints.known,
            recalled=hints.recalled,
            precedents=hints.precedents,
        )
