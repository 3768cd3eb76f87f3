"""Organizes a list: merges its terms, links them, and proposes the parents that it lacks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from raytaxo.advisor.consultation import Consultation
from raytaxo.policy.advice.groups import AdvisedGrouping
from raytaxo.policy.advice.links import advised_placement, advised_survey
from raytaxo.policy.inference.building import place, subject_of
from raytaxo.policy.inference.decoding import Placement
from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.clustering import USUAL_WIDTH
from raytaxo.policy.organizing.crowd import read_alone, stacked
from raytaxo.policy.organizing.draft import Draft
from raytaxo.policy.organizing.grouping import Group, propose_groups
from raytaxo.policy.organizing.merging import best_first, synonyms_among
from raytaxo.policy.organizing.request import OrganizeRequest
from raytaxo.policy.organizing.style import Style
from raytaxo.policy.request import BuildRequest
from raytaxo.policy.term_set import TOP, Impressions
from raytaxo.progress import Progress, part_of
from raytaxo.taxonomy import DOUBTFUL_BELOW, Concept, Edge, Taxonomy
from raytaxo.text.terms import spelling_key

type Proposer = Callable[..., list[Group]]
"""Takes the arguments of `propose_groups`."""


def organize_terms(
    network: Network,
    request: OrganizeRequest,
    progress: Progress | None,
    propose: Proposer = propose_groups,
    consultation: Consultation | None = None,
) -> Taxonomy:
    listed = BuildRequest(request.terms, None, {}, None, hidden=request.hidden)
    subject = subject_of(listed, network.lexicon)
    [subject.terms] = network.impress([subject.terms], part_of(progress, 0, 15))
    linked = 90 if request.into is None else 50
    [placement] = place(network, [subject], part_of(progress, 15, linked))
    if consultation:
        placement = advised_placement(consultation, subject, placement)
        propose = grouping = AdvisedGrouping(consultation, propose)
    organizer = Organizer(network, request, subject, propose)
    organizer.link(placement, organizer.merge(placement))
    if request.into is not None:
        organizer.place_in_base(part_of(progress, linked, 90), consultation)
    if request.depth:
        organizer.draft.flatten(request.depth)
    organizer.add_levels(part_of(progress, 90, 100))
    tree = organizer.draft.finished()
    if consultation:
        grouping.credit(tree, organizer.draft.concepts)
    return tree


class Organizer:
    """`rows` has each new concept's place in the `impressions`."""

    def __init__(
        self, network: Network, request: OrganizeRequest, subject: Subject, propose: Proposer
    ) -> None:
        assert subject.terms.impressions
        self.network, self.request, self.subject, self.propose = network, request, subject, propose
        self.impressions = subject.terms.impressions
        self.rows: dict[str, int] = {}
        self.draft = Draft(Taxonomy() if request.into is None else request.into.copy())
        if request.into is None:
            self.draft.base.metadata["language"] = request.language

    def merge(self, placement: Placement) -> list[str]:
        """Makes the concepts, and returns the id of each term that was read."""
        request, lexicon, base = self.request, self.network.lexicon, self.draft.base
        twins = synonyms_among(self.subject.terms, placement, lexicon)
        rows = {spelling_key(concept.id): i for i, concept in enumerate(self.subject.concepts)}
        spellings: dict[int, list[str]] = {}
        for term in request.terms:
            row = rows[spelling_key(term)]
            spellings.setdefault(twins.get(row, row), []).append(term)
        style, present = Style.of(request.terms, request.language), self._names_in_base()
        ids = {}
        for row, terms in spellings.items():
            names = best_first(terms, request.counts, style, lexicon)
            if known := next(filter(None, (present.get(spelling_key(n)) for n in names)), None):
                concept = known
                has = {n for _, each in known.wordings() for n in [each.label, *each.synonyms]}
                concept.synonyms += [name for name in names if name not in has]
            else:
                concept = self.draft.add(names[0], names[1:])
                self.rows[concept.id] = rows[spelling_key(names[0])]
                if request.counts:
                    concept.metadata["count"] = sum(request.counts[name] for name in names)
            ids[row] = concept.id
        if request.into is not None:
            base.metadata["given"] = list(dict.fromkeys(ids.values()))
        return [ids[twins.get(row, row)] for row in range(len(rows))]

    def _names_in_base(self) -> dict[str, Concept]:
        live = [c for c in self.draft.base.concepts.values() if not c.metadata.get("obsolete")]
        names = {spelling_key(s): c for c in live for _, w in c.wordings() for s in w.synonyms}
        return names | {spelling_key(c.label_in(self.request.language)): c for c in live}

    def link(self, placement: Placement, ids: Sequence[str]) -> None:
        """Keeps the links of `build` that are more likely right than wrong."""
        renamed = {concept.id: new for concept, new in zip(self.subject.concepts, ids, strict=True)}
        edges = [
            self.subject.edge(child, parent, placement.survey)
            for child, parent in enumerate(placement.parents)
            if parent != TOP
        ]
        for edge in sorted(edges, key=lambda edge: edge.confidence or 0):
            edge.child, edge.parent = renamed[edge.child], renamed[edge.parent]
            others = (replace(other, parent=renamed[other.parent]) for other in edge.alternatives)
            edge.alternatives = [o for o in others if o.parent not in (edge.child, edge.parent)]
            if (edge.confidence or 0) >= DOUBTFUL_BELOW:
                self.draft.link(edge)

    def place_in_base(self, progress: Progress, consultation: Consultation | None) -> None:
        """Puts top concepts under the parents that the user supplied, where they fit."""
        draft, network = self.draft, self.network
        if not (tops := draft.families()[None]):
            return
        new = [draft.concepts[top] for top in tops]
        subject = Subject.of_taxonomy(draft.base, new, self.request.language, None, network.lexicon)
        old, placing = subject.concepts[: -len(new)], range(len(draft.base), len(subject.concepts))
        supplied = read_alone(network, [concept.label for concept in old], subject.terms.hidden)
        subject.terms.impressions = stacked(supplied, self._impressions_of(tops))
        barred = {i for i, concept in enumerate(old) if concept.metadata.get("obsolete")}
        survey = likely_parents(network, subject.terms, placing, barred | set(placing), progress)
        if consultation:
            survey = advised_survey(consultation, subject, survey, placing)
        for term in placing:
            chances = survey.chances[term]
            parent = max(chances, key=chances.__getitem__, default=TOP)
            if parent != TOP:
                draft.link(subject.edge(term, parent, survey))

    def add_levels(self, progress: Progress) -> None:
        """Groups the top concepts, and the children of any parent that has too many."""
        draft, width = self.draft, self.request.width or USUAL_WIDTH
        taken = [*self.request.terms, *(c.label for c in draft.base.concepts.values())]
        waiting = [
            p for p, children in draft.families().items() if p is None or len(children) > 2 * width
        ]
        for done, parent in enumerate(waiting, 1):
            while self._add_level(parent, taken) and len(draft.families()[parent]) > 2 * width:
                pass
            progress(done, len(waiting))

    def _add_level(self, parent: str | None, taken: list[str]) -> bool:
        draft, request = self.draft, self.request
        children = draft.families()[parent]
        if request.depth:
            room, heights = (
                request.depth - len(draft.levels(parent) if parent else []),
                draft.heights(),
            )
            children = [child for child in children if heights[child] < room]
        if len(children) < 2:
            return False
        labels = [draft.concepts[child].label for child in children]
        groups = self.propose(
            self.network,
            labels,
            request.language,
            request.width,
            taken,
            self._impressions_of(children),
            request.hidden,
        )
        before = len(draft.families()[parent])
        for name, other_names, members in groups:
            if (key := draft.spelt.get(spelling_key(name))) is None:
                concept = draft.add(name)
                concept.metadata |= {"proposed": True, "other_names": other_names}
                taken.append(name)
                key = concept.id
                if parent:
                    draft.link(Edge(key, parent))
            for member in members:
                draft.link(Edge(children[member], key))
        return len(draft.families()[parent]) < before

    def _impressions_of(self, concepts: Sequence[str]) -> Impressions:
        if unread := [concept for concept in concepts if concept not in self.rows]:
            labels = [self.draft.concepts[concept].label for concept in unread]
            self.rows |= {c: row for row, c in enumerate(unread, len(self.impressions.vectors))}
            read = read_alone(self.network, labels, self.request.hidden)
            self.impressions = stacked(self.impressions, read)
        rows = [self.rows[concept] for concept in concepts]
        return Impressions(*(each[rows] for each in self.impressions))
