// An audit's findings. Each is kept with its concept until it is fixed or dismissed.
import * as edits from "#viewer/core/edits.js";
import { listOf } from "#viewer/core/questions.js";
import { Refusal } from "#viewer/core/taxonomy.js";
import { listed, quoted } from "#viewer/core/words.js";

/** @import { Taxonomy } from "#viewer/core/taxonomy.js" */

/** Replace the findings of an earlier audit. @param {Taxonomy} tree @param {Finding[]} findings */
export function attach(tree, findings) {
  const ranked = findings.map((finding, rank) => ({ ...finding, fix: listOf(finding.fix), rank }));
  const about = Map.groupBy(ranked, (finding) => finding.concept);
  for (const [id, entry] of [...tree.entries]) {
    if (entry.findings?.length || about.has(id))
      edits.revise(tree, id, { findings: about.get(id) });
  }
}

/** @param {Taxonomy} tree @param {string} id @param {Finding} finding */
function close(tree, id, { rank }) {
  edits.revise(tree, id, { findings: tree.get(id).findings?.filter((each) => each.rank !== rank) });
}

/** Later audits leave it out. @param {Taxonomy} tree @param {string} id @param {Finding} finding */
export function dismiss(tree, id, finding) {
  close(tree, id, finding);
  tree.note("dismissed", [
    ...listOf(tree.notes.get("dismissed")),
    { concept: id, kind: finding.kind },
  ]);
}

/** @param {Finding} finding */
export const hasFix = (finding) => finding.fix.length > 0;

/** The result is where to look then.
 * @param {Taxonomy} tree @param {string} id @param {Finding} finding @returns {Place} */
export function fix(tree, id, finding) {
  close(tree, id, finding);
  if (finding.kind === "cycle") {
    // Its link was set aside when the file was read.
    const others = listOf(tree.notes.get("cycles")).filter(({ child }) => child !== id);
    tree.note("cycles", others.length ? others : undefined);
  }
  /** What the steps call a concept, where it now has another id. @type {Map<string, string>} */
  const ids = new Map();
  for (const step of finding.fix) {
    const [concept, to] = [step.concept, step.to].map((each) => ids.get(each) ?? each);
    if (step.op === "move") move(tree, { id: concept, parent: step.from }, to);
    else if (step.op === "rename") edits.rename(tree, concept, step.label);
    else if (step.op === "merge") {
      edits.merge(tree, concept, step.into);
      ids.set(concept, step.into);
    } else {
      ids.set(concept, edits.add(tree, step.label, to).id);
      edits.reword(tree, ids.get(concept) ?? concept, { metadata: { proposed: true } });
    }
  }
  return tree.home(ids.get(id) ?? id);
}

/** A step that has been taken already is fine, but one that would undo other work is not.
 * @param {Taxonomy} tree @param {Place} from @param {string | null} to */
function move(tree, from, to) {
  if (from.parent === null || tree.holds(from)) edits.move(tree, from, to);
  else if (to !== null && !tree.holds({ id: from.id, parent: to })) {
    throw new Refusal("It has moved since the audit. Dismiss the finding, or audit again.");
  }
}

/** @param {Taxonomy} tree @param {Finding} finding */
export function describeFix(tree, { concept, fix: steps }) {
  /** @param {string} id */
  const name = (id) => (id === concept ? "it" : tree.quote(id));
  const added = steps.filter(({ op }) => op === "add").map(({ label }) => label);
  if (added.length)
    return `Fix: group ${steps.length - added.length} of them under ${quoted(added)}.`;
  const parts = steps.map((step) => {
    const subject = name(step.concept);
    if (step.op === "merge") return `merge ${subject} into ${name(step.into)}`;
    if (step.op === "rename") return `rename ${subject} to “${step.label}”`;
    return step.to === null
      ? `unlink ${subject} from ${name(step.from)}`
      : `move ${subject} under ${name(step.to)}`;
  });
  return parts.length ? `Fix: ${listed(parts)}.` : "This one needs an edit of your own.";
}

/** The findings that are open, as a file has them.
 * @param {Question[]} queue @param {(id: string) => string} idOf */
export function findingsForFile(queue, idOf) {
  /** @param {Metadata} record */
  const withIds = (record) => {
    const named = ["concept", "from", "to", "into"].filter((key) => record[key] != null);
    return { ...record, ...Object.fromEntries(named.map((key) => [key, idOf(record[key])])) };
  };
  return queue.flatMap(({ finding }) => {
    return finding ? withIds({ ...finding, fix: finding.fix.map(withIds), rank: undefined }) : [];
  });
}
