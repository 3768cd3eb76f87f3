"""Concepts as the network reads them, and the way back from its indices to edges."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Self

from raytaxo.lexicon.lexicon import Lexicon
from raytaxo.policy.inference.survey import Survey
from raytaxo.policy.term_set import TOP, Mention, TermSet
from raytaxo.taxonomy import Alternative, Concept, Edge, Taxonomy
from raytaxo.text.terms import fold

if TYPE_CHECKING:
    from raytaxo.mining import Evidence

_DEFINITION_LETTERS = 600


class Subject:
    votes: dict[int, tuple[int, int]] | None = None
    """With an advisor: for each term that it answered for, the policy's parent and its own."""

    def __init__(
        self,
        concepts: Sequence[Concept],
        root: int | None,
        corpus: Evidence | None,
        lexicon: Lexicon,
        hidden: Collection[str] | None = (),
    ) -> None:
        self.concepts = concepts
        self.terms = TermSet([fold(concept.label) for concept in concepts], root)
        if hidden is not None:
            self.terms = self.terms.consulting(lexicon, hidden)
        self._sentences: dict[tuple[int, int], list[dict[str, Any]]] = {}
        for i, concept in enumerate(concepts):
            mined = None if corpus is None else corpus.definition(concept.label)
            if text := concept.definition or mined:
                self.terms.definitions[i] = fold(text[:_DEFINITION_LETTERS])
        for link in [] if corpus is None else corpus.links([c.label for c in concepts], root):
            mention = Mention(link.parent, link.count, link.exact)
            self.terms.mentions.setdefault(link.child, []).append(mention)
            self._sentences.setdefault((link.child, link.parent), []).extend(link.sentences)

    @classmethod
    def of_taxonomy(
        cls,
        tree: Taxonomy,
        new: Sequence[Concept],
        language: str,
        corpus: Evidence | None,
        lexicon: Lexicon,
    ) -> Self:
        """The taxonomy's concepts, with their parents known, and after them the `new` ones."""
        old = [replace(c, label=c.label_in(language)) for c in tree.concepts.values()]
        old.sort(key=lambda concept: (fold(concept.label), concept.id))
        position = {concept.id: i for i, concept in enumerate(old)}
        roots = tree.roots
        subject = cls(
            [*old, *new], position[roots[0]] if len(roots) == 1 else None, corpus, lexicon
        )
        parents = tree.parents()
        subject.terms.known = {
            i: sorted(position[parent] for parent in parents[key]) for key, i in position.items()
        }
        return subject

    def edge(self, child: int, parent: int, survey: Survey) -> Edge:
        chances = survey.chances[child]
        others = sorted(chances.keys() - {parent, TOP}, key=lambda other: (-chances[other], other))
        edge = Edge(
            self.concepts[child].id,
            self.concepts[parent].id,
            round(chances.get(parent, 0.0), 4),
            list(self._sentences.get((child, parent), [])),
            [Alternative(self.concepts[i].id, round(chances[i], 4)) for i in others[:2]],
        )
        if self.votes is not None:
            own, advised = self.votes.get(child, (parent, None))
            agreed = "both" if own == parent else "advisor"
            edge.metadata["chosen_by"] = agreed if advised == parent else "policy"
        if child in survey.overruled:
            stated = [m.parent for m in self.terms.mentions[child] if m.exact]
            stated.sort(key=lambda above: above != parent)
            edge.metadata["contradicts"] = list(self._sentences[child, stated[0]])
        return edge

    def as_top(self, term: int, survey: Survey) -> dict[str, Any]:
        """A top term's metadata: how sure that is, and the parents that it might have had."""
        chances = survey.chances[term]
        others = [
            {"parent": self.concepts[parent].id, "confidence": round(chance, 4)}
            for parent, chance in chances.items()
            if parent != TOP and chance >= 0.05
        ]
        found = {"top_confidence": round(chances.get(TOP, 0.0), 4)}
        return found | {"top_alternatives": others[:2]} if others else found
