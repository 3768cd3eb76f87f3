import { unused } from "#viewer/core/edits.js";
import { attach, findingsForFile } from "#viewer/core/findings.js";
import { listOf, placeIn, questionsAbout } from "#viewer/core/questions.js";
import { Names } from "#viewer/core/search.js";
import { randomId } from "#viewer/core/storage.js";
import { inverse, Taxonomy } from "#viewer/core/taxonomy.js";

/** The `source` of work that no file holds yet. */
export const BUILT = "built";
/** After a larger change it is quicker to make the queue again than to mend it. */
const FEW_ENTRIES = 1000;

/** A taxonomy with its history, and the questions that are open about it. */
export class Work {
  /** How many of the steps the browser's storage has. */
  storedSteps;

  /** @param {Heading} heading @param {TaxonomyJson} start @param {Step[]} steps */
  constructor(heading, start, steps) {
    this.heading = heading;
    this.start = start;
    this.steps = steps;
    this.storedSteps = steps.length;
    this.tree = new Taxonomy(start, heading.source === BUILT);
    // A file that was made by an audit, or downloaded during one, brings its findings.
    const findings = listOf(start.metadata.findings).filter((each) => each?.concept);
    if (findings.length) {
      attach(this.tree, findings);
      this.tree.note("findings", undefined);
    }
    for (const step of steps.slice(0, heading.done)) this.tree.apply(step);
    this.queue = questionsAbout(this.tree);
    this.names = new Names(this.tree);
  }

  /** @param {TaxonomyJson} start
   * @param {Pick<Heading, "name" | "format" | "source"> & Partial<Heading>} origin */
  static begin({ concepts, edges, metadata }, origin) {
    const savedAt = origin.source === BUILT ? -1 : 0;
    const counts = { size: concepts.length, done: 0, savedAt, updated: Date.now() };
    const heading = { ...origin, ...counts, id: randomId(), lost: [], revision: "" };
    return new Work(heading, { concepts, edges, metadata }, []);
  }

  /** Whether no file holds all of this. */
  get unsaved() {
    return this.heading.savedAt !== this.heading.done || this.heading.lost.length > 0;
  }

  /**
   * Make an edit, as one step that can be undone. The result is the places that the edit returns,
   * or null if it changed nothing.
   * @param {string} title @param {Bookmark} from @param {(tree: Taxonomy) => Place[]} edit
   */
  perform(title, from, edit) {
    /** @type {Place[]} */
    let places = [];
    const change = this.tree.record(() => {
      places = edit(this.tree);
    });
    if (!change.entries.length && !change.notes.length) return null;
    const { heading } = this;
    if (heading.savedAt > heading.done) heading.savedAt = -1;
    this.storedSteps = Math.min(this.storedSteps, heading.done);
    this.steps.splice(heading.done++, Infinity, { ...change, title, from, to: places[0] ?? null });
    this.#follow(change);
    return places;
  }

  undo() {
    const step = this.steps[--this.heading.done];
    const change = inverse(step);
    this.tree.apply(change);
    this.#follow(change);
    return step;
  }

  redo() {
    const step = this.steps[this.heading.done++];
    this.tree.apply(step);
    this.#follow(step);
    return step;
  }

  /** @param {Change} change */
  #follow({ entries, notes }) {
    const { tree, queue } = this;
    this.heading.size = tree.entries.size;
    for (const [id] of entries) this.names.invalidate(id);
    if (notes.some(([key]) => key === "unplaced") || entries.length > FEW_ENTRIES) {
      this.queue = questionsAbout(tree);
      return;
    }
    const [before, after] = [entries.map((write) => write[1]), entries.map((write) => write[2])];
    for (const question of questionsAbout(tree, before)) queue.splice(placeIn(queue, question), 1);
    for (const question of questionsAbout(tree, after))
      queue.splice(placeIn(queue, question), 0, question);
  }

  /** The taxonomy for a file: coined ids follow their labels, and nothing names what is gone.
   * @returns {TaxonomyJson} */
  forFile() {
    const { entries } = this.tree;
    const stale = [...entries.values()].filter((e) => e.coined && e.concept.id !== e.concept.label);
    const taken = new Set(entries.keys());
    for (const { concept } of stale) taken.delete(concept.id);
    const renamed = new Map();
    for (const { concept } of stale) {
      renamed.set(concept.id, unused(concept.label, taken));
      taken.add(renamed.get(concept.id));
    }
    /** @type {(id: string) => string} */
    const idOf = (id) => renamed.get(id) ?? id;
    const { concepts, edges, metadata } = this.tree.toJSON();
    const asked = new Set(this.queue.map(({ id }) => id));
    for (const list of ["review", "unplaced"].filter((key) => Array.isArray(metadata[key]))) {
      metadata[list] = metadata[list].filter((/** @type {string} */ id) => asked.has(id)).map(idOf);
    }
    const findings = findingsForFile(this.queue, idOf);
    if (findings.length) metadata.findings = findings;
    if (Array.isArray(metadata.dismissed)) {
      metadata.dismissed = metadata.dismissed.map((each) => ({
        ...each,
        concept: idOf(each.concept),
      }));
    }
    return {
      format_version: 1,
      concepts: concepts.map((concept) => ({ ...concept, id: idOf(concept.id) })),
      edges: edges.map((edge) => ({
        ...edge,
        child: idOf(edge.child),
        parent: idOf(edge.parent),
        alternatives: edge.alternatives
          ?.filter(({ parent }) => entries.has(parent))
          .map((other) => ({ ...other, parent: idOf(other.parent) })),
      })),
      metadata,
    };
  }
}
