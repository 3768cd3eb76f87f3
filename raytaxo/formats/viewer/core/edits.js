// What a person can do to a taxonomy. Run inside `Taxonomy.record`, each gets its inverse for free.
import { Refusal } from "#viewer/core/taxonomy.js";

/** @import { Taxonomy } from "#viewer/core/taxonomy.js" */

/** @param {string} text */
export const tidy = (text) => text.trim().replace(/\s+/g, " ");

/** `text`, numbered as raytaxo numbers ids if it is taken.
 * @param {string} text @param {{has(id: string): boolean}} taken */
export function unused(text, taken) {
  let id = text;
  for (let n = 2; taken.has(id); n++) id = `${text} ${n}`;
  return id;
}

/** @param {Taxonomy} tree @param {string} id @param {Partial<Entry>} fields */
export function revise(tree, id, fields) {
  tree.put(id, { ...tree.get(id), ...fields });
}

/** @param {Taxonomy} tree @param {string} id @param {Partial<Concept>} fields */
export function reword(tree, id, fields) {
  revise(tree, id, { concept: { ...tree.get(id).concept, ...fields } });
}

/** Give a concept these links, and remember the ones that it loses.
 * @param {Taxonomy} tree @param {string} id @param {Link[]} links */
export function relink(tree, id, links) {
  const entry = tree.get(id);
  const had = new Map([...(entry.former ?? []), ...entry.links].map((link) => [link.parent, link]));
  for (const { parent } of links) had.delete(parent);
  revise(tree, id, { links, former: had.size ? [...had.values()] : undefined });
}

/** @param {Taxonomy} tree @param {string} label @param {string | null} parent
 * @returns {Place} */
export function add(tree, label, parent, rank = tree.rankAfter()) {
  const id = unused(label, tree.entries);
  const links = parent === null ? [] : [{ child: id, parent, rank }];
  const own = parent === null ? rank : tree.rankAfter();
  tree.put(id, { concept: { id, label }, rank: own, links, coined: true });
  return { id, parent };
}

/** Two siblings with one name are a slip, and most files cannot tell them apart.
 * @param {Taxonomy} tree @param {string} label @param {string | null} parent
 * @param {string} [except] */
export function refuseTwin(tree, label, parent, except) {
  const lower = label.toLowerCase();
  const twin = tree
    .children(parent)
    .find(({ id }) => id !== except && tree.label(id).toLowerCase() === lower);
  const where = parent === null ? "at the top" : `under “${tree.label(parent)}”`;
  if (twin) throw new Refusal(`“${tree.label(twin.id)}” is already ${where}.`);
}

/** A synonym that becomes the label leaves the old label as a synonym in its stead.
 * @param {Taxonomy} tree @param {string} id @param {string} label */
export function rename(tree, id, label) {
  const { concept } = tree.get(id);
  refuseTwin(tree, label, tree.home(id).parent, id);
  const synonyms = concept.synonyms?.map((name) => (name === label ? concept.label : name));
  reword(tree, id, { label, synonyms });
}

/** @param {Taxonomy} tree @param {string} id @param {string[]} names */
export function setSynonyms(tree, id, names) {
  const synonyms = [...new Set(names)].filter((name) => name && name !== tree.label(id));
  reword(tree, id, { synonyms: synonyms.length ? synonyms : undefined });
}

/** Replace the link above a place by one to `parent`, or by none.
 * @param {Taxonomy} tree @param {Place} place @param {string | null} parent
 * @param {number} [rank] @returns {Place} */
export function move(tree, place, parent, rank) {
  const { id } = place;
  if (parent === place.parent) return place;
  if (parent !== null && tree.lineage(parent).has(id)) {
    throw new Refusal(`“${tree.label(id)}” cannot go under itself or its own branch.`);
  }
  const { links } = tree.get(id);
  const old = tree.link(place);
  const linked = parent === null || tree.holds({ id, parent });
  const added = linked ? [] : [chosenLink(tree, place, parent, rank)];
  relink(tree, id, old ? links.toSpliced(links.indexOf(old), 1, ...added) : [...links, ...added]);
  return parent === null ? tree.home(id) : { id, parent };
}

/** The link that a concept once had to `parent`, with its evidence, or else a new one.
 * @param {Taxonomy} tree @param {Place} from @param {string} parent @param {number} [rank]
 * @returns {Link} */
function chosenLink(tree, from, parent, rank) {
  const former = tree.get(from.id).former?.find((link) => link.parent === parent);
  if (former) {
    return {
      ...(former.confidence == null ? former : accepted(former)),
      rank: rank ?? former.rank,
    };
  }
  const { confidence, alternatives = [] } = tree.link(from) ?? {};
  const left =
    confidence == null || from.parent === null ? [] : [{ parent: from.parent, confidence }];
  const others = [...left, ...alternatives.filter((other) => other.parent !== from.parent)];
  const link = { child: from.id, parent, rank: rank ?? tree.rankAfter() };
  return others.length ? { ...link, alternatives: others, metadata: { reviewed: "moved" } } : link;
}

/** @template {Link | Concept} T @param {T} record @returns {T} */
export function accepted(record) {
  return { ...record, metadata: { ...record.metadata, reviewed: "accepted" } };
}

/** Put a new concept where the first of `places` is, and all of them under it.
 * @param {Taxonomy} tree @param {Place[]} places @param {string} label */
export function group(tree, places, label) {
  const parent = sharedParent(tree, places);
  const beside = places.find((place) => place.parent === parent);
  const created = add(tree, label, parent, tree.rankAfter(beside));
  for (const place of places) move(tree, place, created.id);
  refuseTwin(tree, label, parent, created.id);
  return created;
}

/** The lowest concept that is above all of `places`. @param {Taxonomy} tree @param {Place[]} places */
export function sharedParent(tree, places) {
  const [first, ...others] = places.map((place) => tree.path(place));
  return first.findLast((id, depth) => others.every((path) => path[depth] === id)) ?? null;
}

/** Those that do not come along anyway as part of another's branch, siblings in their order.
 * @param {Taxonomy} tree @param {Place[]} places */
export function outermost(tree, places) {
  const ids = new Set(places.map(({ id }) => id));
  const outer = places.filter((place) => !tree.path(place).some((id) => ids.has(id)));
  /** @param {Place} place */
  const rankOf = (place) => (tree.link(place) ?? tree.get(place.id)).rank;
  return outer.sort((a, b) => rankOf(a) - rankOf(b));
}

/** Remove a concept. Its children take its place. @param {Taxonomy} tree @param {string} id */
export function remove(tree, id) {
  const [home = null, ...others] = tree.get(id).links.map((link) => link.parent);
  const rank = tree.rankAfter({ id, parent: home });
  for (const [n, child] of tree.children(id).entries()) {
    move(tree, child, home, rank + n * 2 ** -26);
    for (const parent of others) move(tree, { id: child.id, parent: null }, parent);
  }
  tree.put(id, undefined);
}

/** Remove a concept and all that is below it and nowhere else.
 * @param {Taxonomy} tree @param {string} id */
export function removeBranch(tree, id) {
  const doomed = [id];
  for (const each of doomed) {
    for (const child of tree.children(each)) {
      if (tree.get(child.id).links.length === 1) doomed.push(child.id);
      else move(tree, child, null);
    }
  }
  for (const each of doomed) tree.put(each, undefined);
}

/** `kept` takes the children of `id`, its names as synonyms, and any wording that it lacked.
 * @param {Taxonomy} tree @param {string} id @param {string} kept */
export function merge(tree, id, kept) {
  if (id === kept) return;
  const { concept, links } = tree.get(id);
  const branch = tree.branches([id]);
  if (branch.has(kept)) {
    const outside = tree.get(kept).links.filter(({ parent }) => !branch.has(parent));
    const inherited = links.filter(({ parent }) => !tree.holds({ id: kept, parent }));
    relink(tree, kept, [...inherited.map((link) => ({ ...link, child: kept })), ...outside]);
  }
  for (const child of tree.children(id)) {
    const there = tree.holds({ id: child.id, parent: kept });
    const redirected = tree.get(child.id).links.flatMap((link) => {
      if (link.parent !== id) return link;
      return there ? [] : { ...link, parent: kept };
    });
    revise(tree, child.id, { links: redirected });
  }
  const own = tree.get(kept).concept;
  const translations = { ...own.translations };
  for (const [language, wording] of Object.entries(concept.translations ?? {})) {
    translations[language] = joined(translations[language] ?? {}, wording);
  }
  reword(tree, kept, { ...joined(own, concept), ...(concept.translations && { translations }) });
  tree.put(id, undefined);
}

/** @param {Wording} kept @param {Wording} other */
function joined(kept, other) {
  const label = kept.label ?? other.label ?? undefined;
  const names = new Set([...(kept.synonyms ?? []), other.label ?? "", ...(other.synonyms ?? [])]);
  const synonyms = [...names].filter((name) => name && name !== label);
  const definition = kept.definition || other.definition || undefined;
  return { label, definition, synonyms: synonyms.length ? synonyms : undefined };
}

/** Take in the concepts, synonyms and links that the server has added to this taxonomy.
 * @param {Taxonomy} tree @param {TaxonomyJson} result */
export function adopt(tree, { concepts, edges }) {
  const above = Map.groupBy(edges, (edge) => edge.child);
  for (const concept of concepts) {
    const { id, synonyms, metadata } = concept;
    if (tree.entries.has(id)) reword(tree, id, { synonyms, metadata });
    else tree.put(id, { concept, rank: tree.rankAfter(), links: [], coined: true });
    const links = (above.get(id) ?? []).map((edge) => {
      return tree.link({ id, parent: edge.parent }) ?? { ...edge, rank: tree.rankAfter() };
    });
    relink(tree, id, links);
  }
}
