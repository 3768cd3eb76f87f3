/** An edit that cannot be made. Its message is for the user. */
export class Refusal extends Error {}

/** @type {(a: {rank: number}, b: {rank: number}) => number} */
const byRank = (a, b) => a.rank - b.rank;

/** @type {(change: Change) => Change} */
export const inverse = ({ entries, notes }) => ({
  entries: entries.map(([id, before, after]) => [id, after, before]),
  notes: notes.map(([key, before, after]) => [key, after, before]),
});

/** @type {(a?: Place | null, b?: Place | null) => boolean} */
export const samePlace = (a, b) => Boolean(a && b && a.id === b.id && a.parent === b.parent);

/** A text that stands for a place in a Set or Map. @param {Place} place */
export const keyOf = ({ id, parent }) => JSON.stringify([id, parent]);

/**
 * A place as its parent lists it. `again` marks a concept that has its home under another parent.
 * @typedef {Place & {rank: number, again: boolean, branch: Branch}} Child
 */

/** A concept's children. They point to their own, so a walk down the tree looks nothing up. */
class Branch {
  /** Most concepts are leaves, and need no map. @type {Map<string, Child> | undefined} */
  members;
  /** @type {Child[] | undefined} */
  #sorted;
  size = 0;

  get places() {
    this.#sorted ??= [...(this.members?.values() ?? [])].sort(byRank);
    return this.#sorted;
  }

  /** @param {string} id @param {Child | undefined} child */
  set(id, child) {
    this.members ??= new Map();
    if (child) this.members.set(id, child);
    else this.members.delete(id);
    this.size = this.members.size;
    this.#sorted = undefined;
  }
}

/** Concepts by id, with their children indexed. Only `put` and `note` change it. */
export class Taxonomy {
  /** @type {Map<string, Entry>} */
  entries = new Map();
  /** The taxonomy's own metadata. @type {Map<string, Metadata[string]>} */
  notes;
  /** @type {Map<string | null, Branch>} */
  #branches = new Map();
  /** @type {Change | null} */
  #journal = null;
  #lastRank = 0;

  /** @param {TaxonomyJson} json @param {boolean} coined Whether no file holds these ids. */
  constructor({ concepts, edges, metadata }, coined = false) {
    this.notes = new Map(Object.entries(metadata));
    concepts.forEach((concept, rank) => {
      this.entries.set(concept.id, { concept, rank, links: [], coined });
    });
    edges.forEach((edge, rank) => {
      this.get(edge.child).links.push({ ...edge, rank });
    });
    for (const entry of this.entries.values()) this.#index(entry, true);
  }

  /** @param {string} id */
  get(id) {
    const entry = this.entries.get(id);
    if (!entry) throw new Refusal(`“${id}” is no longer in the taxonomy.`);
    return entry;
  }

  /** @param {string} id */
  label(id) {
    return this.get(id).concept.label;
  }

  /** For a sentence. A concept that has gone is called by its id. @param {string} id */
  quote(id) {
    return `“${this.entries.get(id)?.concept.label ?? id}”`;
  }

  /** @param {string} id @returns {Place} */
  home(id) {
    return { id, parent: this.get(id).links[0]?.parent ?? null };
  }

  /** @param {Place} place */
  link({ id, parent }) {
    return this.entries.get(id)?.links.find((link) => link.parent === parent);
  }

  /** @param {Place} place */
  holds({ id, parent }) {
    return this.#branch(parent).members?.has(id) ?? false;
  }

  /** The places under a concept, or at the top, in order. @param {string | null} parent */
  children(parent) {
    return this.#branch(parent).places;
  }

  /** The ids above a place, from the top down. @param {Place} place */
  path({ parent }) {
    const ids = [];
    for (; parent !== null; parent = this.home(parent).parent) ids.push(parent);
    return ids.reverse();
  }

  /** The concepts and all below them. @param {Iterable<string>} ids */
  branches(ids) {
    const found = new Set(ids);
    for (const id of found) for (const child of this.children(id)) found.add(child.id);
    return found;
  }

  /** The concept and all above it, by any of its parents. @param {string} id */
  lineage(id) {
    const found = new Set([id]);
    for (const each of found) for (const { parent } of this.get(each).links) found.add(parent);
    return found;
  }

  /** A rank that comes straight after a place, or else last. @param {Place | null} [place] */
  rankAfter(place) {
    const siblings = place ? this.children(place.parent) : [];
    const at = siblings.findIndex(({ id }) => id === place?.id);
    const [before, after] = [siblings[at], siblings[at + 1]];
    if (!before || !after) return this.#lastRank + 1;
    // A small step leaves room for a long run of terms typed one after another.
    return before.rank + Math.min((after.rank - before.rank) / 2, 2 ** -10);
  }

  /** @param {string} id @param {Entry | undefined} entry */
  put(id, entry) {
    const before = this.entries.get(id);
    this.#journal?.entries.push([id, before, entry]);
    if (before) this.#index(before, false);
    if (entry) this.#index(entry, true);
    if (entry) this.entries.set(id, entry);
    else this.entries.delete(id);
  }

  /** @param {string} key @param {unknown} value */
  note(key, value) {
    this.#journal?.notes.push([key, this.notes.get(key), value]);
    if (value === undefined) this.notes.delete(key);
    else this.notes.set(key, value);
  }

  /** @param {Change} change */
  apply({ entries, notes }) {
    for (const [id, , after] of entries) this.put(id, after);
    for (const [key, , after] of notes) this.note(key, after);
  }

  /** Run an edit and return what it changed. If it throws, nothing has changed.
   * @param {() => void} edit */
  record(edit) {
    /** @type {Change} */
    const journal = { entries: [], notes: [] };
    const net = () => ({ entries: netEffect(journal.entries), notes: netEffect(journal.notes) });
    this.#journal = journal;
    try {
      edit();
      return net();
    } catch (error) {
      this.apply(inverse(net()));
      throw error;
    } finally {
      this.#journal = null;
    }
  }

  /** @returns {TaxonomyJson} */
  toJSON() {
    const entries = [...this.entries.values()].sort(byRank);
    const links = entries.flatMap((entry) => entry.links).sort(byRank);
    return {
      concepts: entries.map((entry) => entry.concept),
      edges: links.map(({ rank: _, ...edge }) => edge),
      metadata: Object.fromEntries(this.notes),
    };
  }

  /** @param {string | null} id */
  #branch(id) {
    let branch = this.#branches.get(id);
    if (!branch) {
      branch = new Branch();
      this.#branches.set(id, branch);
    }
    return branch;
  }

  /** @param {Entry} entry @param {boolean} present */
  #index({ concept: { id }, links, rank: own }, present) {
    const branch = this.#branch(id);
    for (const { parent, rank } of links.length ? links : [{ parent: null, rank: own }]) {
      const again = parent !== null && parent !== links[0].parent;
      this.#branch(parent).set(id, present ? { id, parent, rank, again, branch } : undefined);
      this.#lastRank = Math.max(this.#lastRank, rank, own);
    }
  }
}

/** For each key that ends up different, its first value and its last.
 * @template T @param {[string, T, T][]} writes */
function netEffect(writes) {
  /** @type {Map<string, [string, T, T]>} */
  const net = new Map();
  for (const write of writes) {
    const [key, , after] = write;
    net.set(key, [key, (net.get(key) ?? write)[1], after]);
  }
  return [...net.values()].filter(([, was, now]) => JSON.stringify(was) !== JSON.stringify(now));
}
