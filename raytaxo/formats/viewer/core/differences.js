import { listOf, questionsAbout } from "#viewer/core/questions.js";
import { plural, quoted } from "#viewer/core/words.js";

/** @import { Taxonomy } from "#viewer/core/taxonomy.js" */

/** @param {Taxonomy} tree @param {Entry} entry */
function whereabouts(tree, { links }) {
  const labels = links.map(({ parent }) => tree.label(parent));
  return labels.length ? `under ${quoted(labels)}` : "at the top";
}

/** @type {(a: unknown, b: unknown) => boolean} */
const differ = (a, b) => JSON.stringify(a || null) !== JSON.stringify(b || null);

/** @param {Entry} entry */
const parentsOf = ({ links }) => links.map(({ parent }) => parent).sort();

/** @param {Entry} entry */
const marksOf = ({ concept, links }) => [
  concept.metadata ?? null,
  links.filter((link) => link.metadata?.reviewed === "accepted").length,
];

/** The links that were set aside when the file was read. A download drops them.
 * @param {Taxonomy} tree */
export function brokenCycles(tree) {
  return listOf(tree.notes.get("cycles")).map(
    ({ child, parent }) => `${tree.quote(child)} under ${tree.quote(parent)}, which closes a cycle`,
  );
}

/** A line for each thing that differs, under the name of its kind. Empty kinds are left out.
 * @param {Taxonomy} before @param {Taxonomy} after */
export function differences(before, after) {
  /** @type {Record<string, string[]>} */
  const lines = { Added: [], Removed: [], Renamed: [], Moved: [], Reworded: [], Reviewed: [] };
  lines.Unlinked = brokenCycles(before);
  const dismissed = listOf(after.notes.get("dismissed"));
  lines.Dismissed = dismissed
    .slice(listOf(before.notes.get("dismissed")).length)
    .map(({ concept, kind }) => `${after.quote(concept)}: ${kind}`);
  for (const [id, was] of before.entries) {
    if (after.entries.has(id)) continue;
    lines.Removed.push(`“${was.concept.label}”, ${whereabouts(before, was)}`);
  }
  for (const [id, now] of after.entries) {
    const was = before.entries.get(id);
    const name = `“${now.concept.label}”`;
    if (!was) {
      lines.Added.push(`${name}, ${whereabouts(after, now)}`);
      continue;
    }
    if (was.concept.label !== now.concept.label) {
      lines.Renamed.push(`“${was.concept.label}” is now ${name}`);
    }
    if (differ(parentsOf(was), parentsOf(now))) {
      lines.Moved.push(`${name} was ${whereabouts(before, was)}, now ${whereabouts(after, now)}`);
    }
    const fields = /** @type {const} */ (["definition", "synonyms", "translations"]).filter(
      (field) => differ(was.concept[field], now.concept[field]),
    );
    if (fields.length) lines.Reworded.push(`${name}: ${fields.join(", ")}`);
    if (differ(marksOf(was), marksOf(now))) lines.Reviewed.push(name);
  }
  return Object.entries(lines).filter(([, found]) => found.length);
}

/** How much a taxonomy has of each thing that a format may not hold. @param {Taxonomy} tree */
function inventory(tree) {
  const entries = [...tree.entries.values()];
  const concepts = entries.map(({ concept }) => concept);
  const links = entries.flatMap((entry) => entry.links);
  const decided = [...concepts, ...links].filter((each) => each.metadata?.reviewed === "accepted");
  const open = questionsAbout(tree).filter(({ finding }) => !finding);
  return {
    concept: concepts.length,
    link: links.length,
    definition: concepts.filter(({ definition }) => definition).length,
    synonym: concepts.flatMap(({ synonyms = [] }) => synonyms).length,
    translation: concepts.flatMap(({ translations = {} }) => Object.keys(translations)).length,
    "review decision": decided.length + listOf(tree.notes.get("dismissed")).length,
    "open question": open.length,
    "quoted sentence": links.flatMap(({ evidence = [] }) => evidence).length,
  };
}

/** What a file has lost, given what was written to it and what it reads back as.
 * @param {Taxonomy} written @param {Taxonomy} read */
export function losses(written, read) {
  const held = new Map(Object.entries(inventory(read)));
  return Object.entries(inventory(written)).flatMap(([noun, count]) => {
    const missing = count - (held.get(noun) ?? 0);
    return missing > 0 ? plural(missing, noun) : [];
  });
}
