"""A set of terms with its gold tree, and the hints that the policy is given about it."""

from dataclasses import dataclass, field

from raytaxo.lexicon.lexicon import Recollection
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import Mention, TermSet
from raytaxo.taxonomy import Concept, Edge, Taxonomy


@dataclass
class Example:
    """The root's parent is -1. The policy sees `definitions`; `glossary` is all that there are."""

    terms: list[str]
    parents: list[int]
    glossary: dict[int, str] = field(default_factory=dict)
    root_given: bool = False
    definitions: dict[int, str] = field(default_factory=dict)
    mentions: dict[int, list[Mention]] = field(default_factory=dict)
    known: dict[int, list[int]] = field(default_factory=dict)
    recalled: dict[int, list[Recollection]] = field(default_factory=dict)
    seed: int = 0

    @property
    def root(self) -> int:
        return self.parents.index(-1)

    def ancestors(self, term: int) -> list[int]:
        """Nearest first."""
        found = []
        while (term := self.parents[term]) >= 0:
            found.append(term)
        return found

    def term_set(self) -> TermSet:
        root = self.root if self.root_given else None
        return TermSet(self.terms, root, self.definitions, self.mentions, self.known, self.recalled)

    def request(self) -> BuildRequest:
        return BuildRequest.of(
            self.terms,
            self.terms[self.root] if self.root_given else None,
            {self.terms[i]: text for i, text in self.definitions.items()},
        )

    def gold(self) -> Taxonomy:
        edges = zip(self.terms, self.parents, strict=True)
        return Taxonomy(
            (Concept(term, term) for term in self.terms),
            (Edge(term, self.terms[parent]) for term, parent in edges if parent >= 0),
        )

    def subset(self, kept: list[int]) -> Example:
        """These terms in this order, each under its nearest kept ancestor. The root must stay."""
        position = {old: new for new, old in enumerate(kept)}
        hints = self.term_set().subset(kept)
        return Example(
            hints.terms,
            [next((position[a] for a in self.ancestors(i) if a in position), -1) for i in kept],
            {position[i]: text for i, text in self.glossary.items() if i in position},
            self.root_given,
            hints.definitions,
            hints.mentions,
            hints.known,
            hints.recalled,
            self.seed,
        )
