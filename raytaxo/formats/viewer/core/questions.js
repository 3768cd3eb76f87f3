// What waits for a person's decision, and what each answer does.
import { accepted, add, merge, relink, remove, reword, setSynonyms } from "#viewer/core/edits.js";

/** @import { Taxonomy } from "#viewer/core/taxonomy.js" */

/** As in raytaxo/taxonomy.py: such a link is more likely wrong than right. */
export const DOUBTFUL_BELOW = 0.5;

// Decisions that change the shape come before those on single links, which are ordered from 0 to 1.
const ORDER = { twin: -5, merge: -4, proposal: -3, finding: -1 };

/** @type {(a: Question, b: Pick<Question, "order" | "rank" | "id">) => number} */
export const compareQuestions = (a, b) =>
  a.order - b.order || a.rank - b.rank || Number(a.id > b.id) - Number(a.id < b.id);

/** The first place in a queue whose question is not before this one.
 * @param {Question[]} queue @param {Pick<Question, "order" | "rank" | "id">} question */
export function placeIn(queue, question) {
  let [low, high] = [0, queue.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compareQuestions(queue[middle], question) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** @param {Taxonomy} tree @param {Iterable<Entry | undefined>} entries By default, all. */
export function questionsAbout(tree, entries = tree.entries.values()) {
  const unplaced = new Set(listOf(tree.notes.get("unplaced")));
  /** @type {Question[]} */
  const questions = [];
  /** @type {(place: Place, kind: Question["kind"], order: number, rank: number,
   *   confidence?: number, finding?: Finding) => void} */
  const ask = ({ id, parent }, kind, order, rank, confidence, finding) => {
    const doubtful = order >= 0 && order < DOUBTFUL_BELOW;
    questions.push({ id, parent, kind, order, rank, doubtful, confidence, finding });
  };
  for (const entry of entries) {
    if (!entry) continue;
    const { concept, links, rank, findings = [] } = entry;
    const { proposed, same_as: twin, top_confidence: top, reviewed } = concept.metadata ?? {};
    const { id } = concept;
    const home = { id, parent: links[0]?.parent ?? null };
    if (twin) ask(home, "twin", ORDER.twin, rank);
    if (mergedNames(concept).length) ask(home, "merge", ORDER.merge, rank);
    if (proposed) ask(home, "proposal", ORDER.proposal, rank);
    for (const finding of findings) {
      const { confidence } = finding;
      ask(home, "finding", ORDER.finding - confidence, finding.rank, confidence, finding);
    }
    if (!links.length && !reviewed && (unplaced.has(id) || (top ?? 1) < DOUBTFUL_BELOW)) {
      ask(home, "top", unplaced.has(id) ? 0 : top, rank, top);
    }
    for (const { parent, confidence, metadata, rank } of links) {
      if (confidence == null || metadata?.reviewed) continue;
      const order = metadata?.contradicts?.length ? confidence * DOUBTFUL_BELOW * 0.99 : confidence;
      ask({ id, parent }, "link", order, rank, confidence);
    }
  }
  return questions.sort(compareQuestions);
}

/** Metadata comes from files, and may hold anything. @param {unknown} value */
export const listOf = (value) => (Array.isArray(value) ? value : []);

/** The terms that `organize` merged into a concept, until a person has looked at them.
 * @param {Concept} concept @returns {string[]} */
export function mergedNames({ metadata, synonyms = [] }) {
  return listOf(metadata?.merged).filter((name) => synonyms.includes(name));
}

/** @param {Concept} concept @returns {string[]} */
export function otherNames({ metadata, label }) {
  return listOf(metadata?.other_names).filter((name) => name !== label);
}

/** The other likely parents of a place that it can still be moved under.
 * @param {Taxonomy} tree @param {Place} place */
export function alternatives(tree, place) {
  const { id } = place;
  const link = tree.link(place);
  /** @type {Alternative[]} */
  const all = listOf(link ? link.alternatives : tree.get(id).concept.metadata?.top_alternatives);
  return all.filter(
    ({ parent }) =>
      tree.entries.has(parent) && !tree.holds({ id, parent }) && !tree.lineage(parent).has(id),
  );
}

/** @param {Taxonomy} tree @param {string} id @param {string[]} keys */
function unmark(tree, id, ...keys) {
  const kept = Object.entries(tree.get(id).concept.metadata ?? {}).filter(
    ([k]) => !keys.includes(k),
  );
  reword(tree, id, { metadata: kept.length ? Object.fromEntries(kept) : undefined });
}

/** A proposed parent becomes a concept like any other. @param {Taxonomy} tree @param {string} id */
export function adoptProposal(tree, id) {
  unmark(tree, id, "proposed", "other_names");
}

/** Make synonyms concepts of their own, beside the one that had them.
 * @param {Taxonomy} tree @param {Place} place @param {string[]} names */
export function separate(tree, place, names) {
  const others = tree.get(place.id).concept.synonyms?.filter((name) => !names.includes(name));
  setSynonyms(tree, place.id, others ?? []);
  if (!mergedNames(tree.get(place.id).concept).length) unmark(tree, place.id, "merged");
  for (const name of names.toReversed()) add(tree, name, place.parent, tree.rankAfter(place));
}

/** The result is where the concept is then. @param {Taxonomy} tree @param {Question} question
 * @returns {Place} */
export function accept(tree, { id, parent, kind }) {
  const { concept, links } = tree.get(id);
  if (kind === "twin") {
    const kept = String(concept.metadata?.same_as);
    unmark(tree, id, "same_as");
    merge(tree, id, kept);
    // Of two that each named the other, one is left.
    if (tree.get(kept).concept.metadata?.same_as === id) unmark(tree, kept, "same_as");
    return tree.home(kept);
  }
  if (kind === "proposal") adoptProposal(tree, id);
  else if (kind === "merge") unmark(tree, id, "merged");
  else if (kind === "top") reword(tree, id, accepted(concept));
  else
    relink(
      tree,
      id,
      links.map((link) => (link.parent === parent ? accepted(link) : link)),
    );
  return { id, parent };
}

/** Say no to a proposed parent, a merge or a twin. @param {Taxonomy} tree @param {Question} question */
export function decline(tree, question) {
  const { id, kind } = question;
  if (kind === "proposal") remove(tree, id);
  else if (kind === "twin") unmark(tree, id, "same_as");
  else separate(tree, question, mergedNames(tree.get(id).concept));
}
