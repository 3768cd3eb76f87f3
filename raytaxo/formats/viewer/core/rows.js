/** @import { Taxonomy } from "#viewer/core/taxonomy.js" */

/**
 * A line of the outline. `again` marks a concept under a further parent: its children are shown
 * under its first parent only.
 * @typedef {Place & {depth: number, n: number, of: number, children: number, open: boolean,
 *   again: boolean}} Row
 */

const OPEN_AT_FIRST = 300; // rows

/** As many levels as make a tree that can be taken in. @param {Taxonomy} tree */
export function firstLevels(tree) {
  /** @type {Set<string>} */
  const open = new Set();
  let level = tree.children(null);
  for (let shown = level.length; level.length; ) {
    const next = level.flatMap(({ id }) => (open.has(id) ? [] : tree.children(id)));
    shown += next.length;
    if (shown > OPEN_AT_FIRST && level.length > 1) break;
    for (const { id } of level) open.add(id);
    level = next;
  }
  return open;
}

/** @param {Taxonomy} tree @param {Set<string>} opened */
export function outline(tree, opened) {
  /** @type {Row[]} */
  const rows = [];
  const stack = [{ places: tree.children(null), n: 0 }];
  while (stack.length) {
    const depth = stack.length - 1;
    const { places } = stack[depth];
    const n = stack[depth].n++;
    if (n === places.length) {
      stack.pop();
      continue;
    }
    const { id, parent, again, branch } = places[n];
    const children = again ? 0 : branch.size;
    const open = children > 0 && opened.has(id);
    rows.push({ id, parent, depth, n, of: places.length, children, open, again });
    if (open) stack.push({ places: branch.places, n: 0 });
  }
  return rows;
}

/** Places as a flat list. @param {Place[]} places @returns {Row[]} */
export function listing(places) {
  const of = places.length;
  return places.map(({ id, parent }, n) => {
    return { id, parent, depth: 0, n, of, children: 0, open: false, again: false };
  });
}

/** Where the rows of the branch at `index` end. @param {Row[]} rows @param {number} index */
export function endOfBranch(rows, index) {
  let end = index + 1;
  while (end < rows.length && rows[end].depth > rows[index].depth) end++;
  return end;
}
