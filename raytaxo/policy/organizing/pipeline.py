"""Organizes a list: merges its terms, links them, and proposes the parents that it lacks."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize

from raytaxo.advisor.consultation import Consultation
from raytaxo.policy.advice.groups import AdvisedGrouping
from raytaxo.policy.advice.links import advised_placement, advised_survey
from raytaxo.policy.inference.building import place, subject_of
from raytaxo.policy.inference.decoding import Placement
from raytaxo.policy.inference.placing import likely_parents
from raytaxo.policy.inference.subject import Subject
from raytaxo.policy.network.base import Network
from raytaxo.policy.organizing.crowd import read_alone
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

# Without a width, a level is added over more top parents, or more children, than these.
MOST_TOPS, MOST_CHILDREN = 15, 30
SURE_PARENT = 0.85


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
    """`rows` has the impressions of each concept that has been read."""

    def __init__(
        self, network: Network, request: OrganizeRequest, subject: Subject, propose: Proposer
    ) -> None:
        self.network, self.request, self.subject, self.propose = network, request, subject, propose
        self.rows: dict[str, tuple[Tensor, ...]] = {}
        self.draft = Draft(Taxonomy() if request.into is None else request.into.copy())
        if request.into is None:
            self.draft.base.metadata["language"] = request.language

    def merge(self, placement: Placement) -> list[str]:
        """Makes the concepts, and returns the id of each term that was read."""
        request, lexicon, base = self.request, self.network.lexicon, self.draft.base
        assert self.subject.terms.impressions
        read = list(zip(*self.subject.terms.impressions, strict=True))
        twins = synonyms_among(self.subject.terms, placement.survey.same, lexicon, request.language)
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
                self.rows[concept.id] = read[rows[spelling_key(names[0])]]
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
        """Keeps the links of `build` that are more likely right than wrong.

        In a list that is mostly leaves, a term needs one sure child to be a parent at all.
        """
        renamed = {concept.id: new for concept, new in zip(self.subject.concepts, ids, strict=True)}
        edges = [
            self.subject.edge(child, parent, placement.survey)
            for child, parent in enumerate(placement.parents)
            if parent != TOP
        ]
        edges = [edge for edge in edges if (edge.confidence or 0) >= DOUBTFUL_BELOW]
        if 2 * len(edges) < len(ids):
            sure = {edge.parent for edge in edges if (edge.confidence or 0) >= SURE_PARENT}
            edges = [edge for edge in edges if edge.parent in sure]
        for edge in sorted(edges, key=lambda edge: edge.confidence or 0):
            edge.child, edge.parent = renamed[edge.child], renamed[edge.parent]
            others = (replace(other, parent=renamed[other.parent]) for other in edge.alternatives)
            edge.alternatives = [o for o in others if o.parent not in (edge.child, edge.parent)]
            self.draft.link(edge)

    def place_in_base(self, progress: Progress, consultation: Consultation | None) -> None:
        """Puts top concepts under the parents that the user supplied, where they fit."""
        draft, network = self.draft, self.network
        if not (tops := list(draft.children[None])):
            return
        new = [draft.concepts[top] for top in tops]
        subject = Subject.of_taxonomy(draft.base, new, self.request.language, None, network.lexicon)
        subject.terms.hidden = self.request.hidden
        old, placing = subject.concepts[: -len(new)], range(len(draft.base), len(subject.concepts))
        subject.terms.impressions = self._impressions_of(subject.concepts)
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
        draft, width = self.draft, self.request.width
        taken = [*self.request.terms, *(c.label for c in draft.base.concepts.values())]

        def crowded(parent: str | None) -> bool:
            children = draft.children.get(parent, {})
            if parent is None:  # the terms that are left there fit nowhere
                return len(children.keys() & draft.children) > (2 * width if width else MOST_TOPS)
            return len(children) > (2 * width if width else MOST_CHILDREN)

        waiting = [parent for parent in draft.children if parent is None or crowded(parent)]
        for done, parent in enumerate(waiting, 1):
            before = len(draft.children[parent])
            proposed = self._add_level(parent, taken)
            if len(draft.children[parent]) < before:
                waiting += filter(crowded, [parent, *proposed])
            progress(done, len(waiting))

    def _add_level(self, parent: str | None, taken: list[str]) -> list[str]:
        """Returns the concepts that it proposed."""
        draft, request = self.draft, self.request

        def has_room(child: str, under: str | None, between: int = 0) -> bool:
            above = len(draft.levels(under)) if under else 0
            return not request.depth or above + between + draft.height(child) <= request.depth

        children = [draft.concepts[c] for c in draft.children[parent] if has_room(c, parent, 1)]
        if len(children) < 2:
            return []
        labels, read = [child.label for child in children], self._impressions_of(children)
        proposed, count = [], len(draft.children[parent])
        for name, other_names, members in self.propose(
            self.network, labels, request.language, request.width, taken, read, request.hidden
        ):
            # One parent over all would add nothing, unless the list has no parent yet.
            if len(members) == count and (parent or draft.edges):
                continue
            if (key := draft.spelt.get(spelling_key(name))) is None:
                key = draft.add(name).id
                draft.concepts[key].metadata |= {"proposed": True, "other_names": other_names}
                taken.append(name)
                proposed.append(key)
                if parent:
                    draft.link(Edge(key, parent))
            for member in members:
                if has_room(children[member].id, key):
                    draft.link(Edge(children[member].id, key))
        if proposed:
            self._read_with_members(proposed)
        return proposed

    def _read_with_members(self, proposed: list[str]) -> None:
        """A name such as "language" means little without what it stands for."""
        concepts = self.draft.concepts
        self._impressions_of([concepts[key] for key in proposed])
        for key in proposed:
            members = self._impressions_of([concepts[c] for c in self.draft.children[key]])
            vector, *rest = self.rows[key]
            self.rows[key] = normalize(vector / 2 + members.vectors.mean(0), dim=0), *rest

    def _impressions_of(self, concepts: Sequence[Concept]) -> Impressions:
        if unread := {c.id: c.label for c in concepts if c.id not in self.rows}:
            read = read_alone(self.network, [*unread.values()], self.request.hidden)
            self.rows.update(zip(unread, zip(*read, strict=True), strict=True))
        return Impressions(
            *map(torch.stack, zip(*(self.rows[c.id] for c in concepts), strict=True))
        )
