/**
 * The taxonomy and the reviewer's changes to it.
 *
 * A place in the tree is `{id, edge}`, where `edge` leads up from it, or is undefined for a root.
 * A concept with several parents has its children under the first of them only.
 */
class Model {
  constructor(data) {
    this.data = data;
    this.edges = data.edges;
    this.history = [];
    this.concepts = new Map(data.concepts.map((concept) => [concept.id, concept]));
    this.words = data.concepts.map((concept) => {
      const wordings = [concept, ...Object.values(concept.translations ?? {})];
      const names = wordings.flatMap((wording) => [wording.label, ...(wording.synonyms ?? [])]);
      return { id: concept.id, label: fold(concept.label), all: fold(names.join("\n")) };
    });
    this.index();
  }

  index() {
    this.above = new Map();
    this.below = new Map();
    const file = (map, key, edge) => (map.get(key) ?? map.set(key, []).get(key)).push(edge);
    for (const edge of this.edges) {
      file(this.above, edge.child, edge);
      file(this.below, edge.parent, edge);
    }
    this.roots = [...this.concepts.keys()].filter((id) => !this.above.has(id));
    this.queue = this.edges
      .filter((edge) => edge.confidence != null && !edge.metadata?.reviewed)
      .sort((a, b) => a.confidence - b.confidence);
  }

  label(id) {
    return this.concepts.get(id).label;
  }

  home(id) {
    return { id, edge: this.above.get(id)?.[0] };
  }

  /** The ancestors of a place, nearest first. */
  *ancestors({ edge }) {
    for (; edge; edge = this.home(edge.parent).edge) yield edge.parent;
  }

  /** The concept and all below it: what it cannot be moved under. */
  subtree(id) {
    const found = new Set([id]);
    for (const parent of found) for (const edge of this.below.get(parent) ?? []) found.add(edge.child);
    return found;
  }

  /** The ids that match, best first. Synonyms, translations and whole ids count too. */
  search(query) {
    const needle = fold(query);
    const ranks = [[], [], []];
    for (const { id, label, all } of this.words) {
      if (label === needle || id === query) ranks[0].push(id);
      else if (label.startsWith(needle)) ranks[1].push(id);
      else if (all.includes(needle)) ranks[2].push(id);
    }
    return ranks.flat();
  }

  /** A test for whether a concept can become the new parent of a place. */
  allowedParents({ id }) {
    const barred = this.subtree(id);
    for (const edge of this.above.get(id) ?? []) barred.add(edge.parent);
    return (parent) => this.concepts.has(parent) && !barred.has(parent);
  }

  alternatives(place) {
    const allowed = this.allowedParents(place);
    return (place.edge?.alternatives ?? []).filter((other) => allowed(other.parent));
  }

  accept(place) {
    const metadata = { ...place.edge.metadata, reviewed: "accepted" };
    return this.replace(place, { ...place.edge, metadata });
  }

  /** With no `parent`, the place's edge is removed. The old parent becomes an alternative. */
  move(place, parent) {
    if (parent === undefined) return this.replace(place, undefined);
    const old = place.edge;
    const was = old?.confidence == null ? [] : [{ parent: old.parent, confidence: old.confidence }];
    const others = (old?.alternatives ?? []).filter((other) => other.parent !== was[0]?.parent);
    return this.replace(place, {
      child: place.id,
      parent,
      confidence: null,
      evidence: [],
      alternatives: [...was, ...others],
      metadata: { ...old?.metadata, reviewed: "moved" },
    });
  }

  replace(place, edge) {
    const at = place.edge ? this.edges.indexOf(place.edge) : this.edges.length;
    const added = edge ? [edge] : [];
    const removed = this.edges.splice(at, place.edge ? 1 : 0, ...added);
    this.history.push({ at, added, removed, place });
    this.index();
    return edge ? { id: place.id, edge } : this.home(place.id);
  }

  undo() {
    const { at, added, removed, place } = this.history.pop();
    this.edges.splice(at, added.length, ...removed);
    this.index();
    return place;
  }

  toJSON() {
    const metadata = { ...this.data.metadata };
    if (Array.isArray(metadata.review)) {
      const open = new Set(this.queue.map((edge) => edge.child));
      metadata.review = metadata.review.filter((id) => open.has(id));
    }
    return { ...this.data, edges: this.edges, metadata };
  }
}
