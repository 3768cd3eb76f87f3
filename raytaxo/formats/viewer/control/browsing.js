// The cursor, the selection, the search, and which branches are open.
import { currentTree, currentWork, focusOn, state, update } from "#viewer/control/state.js";
import { endOfBranch, listing, outline } from "#viewer/core/rows.js";
import { keyOf, samePlace } from "#viewer/core/taxonomy.js";

/** @import { Row } from "#viewer/core/rows.js" */

export const ROW_HEIGHT = 28;
/** The id of the row that a new concept is typed into. No concept has an empty id. */
export const DRAFT = "";

/** @param {Place | null} place */
export const indexOf = (place) => state.rows.findIndex((row) => samePlace(row, place));

/** What a command acts on: the marked places, or else the cursor's. */
export function selection() {
  if (state.marked.size) return [...state.marked.values()];
  return state.cursor ? [state.cursor] : [];
}

/** The cursor, unless the panel shows a selection in its stead. */
export const single = () => (state.marked.size ? null : state.cursor);

export const searching = () => state.query.trim() !== "";

/** Make the rows again. The cursor is never left on a row that is not among them. */
export function layOut() {
  const { tree, names } = currentWork();
  const { query, opened, typing } = state;
  state.rows = searching() ? listing(names.search(query)) : outline(tree, opened);
  if (typing && ["sibling", "child", "parent"].includes(typing.kind)) insertDraft(typing);
  update({ cursor: indexOf(state.cursor) < 0 ? null : state.cursor });
}

/** @param {Typing} typing */
function insertDraft({ kind, place }) {
  const { rows } = state;
  const at = indexOf(place);
  const index = at < 0 ? rows.length : kind === "parent" ? at : endOfBranch(rows, at);
  const depth = at < 0 ? 0 : rows[at].depth + Number(kind === "child");
  const leaf = { n: 0, of: 1, children: 0, open: false, again: false };
  rows.splice(index, 0, { id: DRAFT, parent: null, depth, ...leaf });
  scrollToRow(index);
}

/** A near row comes just into sight, and a far one to the middle. @param {number} index */
function scrollToRow(index) {
  const top = index * ROW_HEIGHT;
  const bottom = top + ROW_HEIGHT - state.height;
  const nearest = Math.min(top, Math.max(bottom, state.scrollTop));
  const far = Math.abs(nearest - state.scrollTop) > 2 * ROW_HEIGHT;
  const end = state.rows.length * ROW_HEIGHT - state.height;
  const scrollTop = Math.max(0, Math.min(end, far ? (top + bottom) / 2 : nearest));
  update({ scrollTop }, () => {
    const box = document.getElementById("tree");
    box?.scrollTo(0, state.scrollTop);
    if (box && box.scrollTop !== state.scrollTop) update({ scrollTop: box.scrollTop });
  });
}

/** Put the cursor on a row. @param {number} index */
export function moveCursor(index) {
  const at = Math.max(0, Math.min(state.rows.length - 1, index));
  const row = state.rows[at];
  update({ cursor: row ? { id: row.id, parent: row.parent } : null });
  scrollToRow(at);
}

/** Put the cursor on a place, and open what it takes to show it. @param {Place} place */
export function reveal(place) {
  if (indexOf(place) < 0) {
    for (const id of currentTree().path(place)) state.opened.add(id);
    state.query = "";
    layOut();
  }
  moveCursor(indexOf(place));
}

/** @param {Place} place */
export function goTo(place, open = false) {
  update({ marked: new Map() });
  if (open && !state.opened.has(place.id)) {
    state.opened.add(place.id);
    layOut();
  }
  reveal(place);
  focusOn("tree");
}

/** Where the cursor was when a search began. @type {Place | null} */
let beforeSearch = null;

/** @param {string} query */
export function find(query) {
  if (!searching()) beforeSearch = state.cursor;
  update({ query, message: null });
  layOut();
  if (searching()) moveCursor(0);
  else returnTo(beforeSearch);
}

/** Show the whole tree again, at the match that the cursor is on. */
export function leaveSearch() {
  if (!searching()) return;
  const place = state.cursor ?? beforeSearch;
  update({ query: "" });
  layOut();
  returnTo(place);
  focusOn("tree");
}

/** @param {Place | null} place */
function returnTo(place) {
  if (place && currentTree().holds(place)) reveal(place);
  else moveCursor(0);
}

/** Open or close a branch; from a further parent, go to where the branch is. @param {Row} row */
export function toggle(row) {
  if (row.again) return reveal(currentTree().home(row.id));
  if (!row.children) return;
  if (!state.opened.delete(row.id)) state.opened.add(row.id);
  layOut();
  if (!state.cursor) reveal(row);
}

/** @param {boolean} open */
export function openAll(open) {
  leaveSearch();
  const tree = currentTree();
  const { cursor } = state;
  const top = cursor && !open ? tree.path(cursor)[0] : undefined;
  update({ opened: new Set(open ? tree.entries.keys() : []) });
  layOut();
  returnTo(top === undefined ? cursor : tree.home(top));
}

/** @param {1 | -1} direction Into the branch, or out of it. */
export function stepSideways(direction) {
  if (searching()) return leaveSearch();
  const index = indexOf(state.cursor);
  const row = state.rows[index];
  if (!row) return;
  if (row.open === direction < 0) toggle(row);
  else if (direction > 0) moveCursor(index + 1);
  else if (row.parent !== null) reveal(currentTree().home(row.parent));
}

/** @param {Place[]} places @param {boolean} on */
export function mark(places, on = true) {
  for (const { id, parent } of places) {
    if (on) state.marked.set(keyOf({ id, parent }), { id, parent });
    else state.marked.delete(keyOf({ id, parent }));
  }
  update();
}

/** @param {Place} place */
export const isMarked = (place) => state.marked.size > 0 && state.marked.has(keyOf(place));

/** Grow the selection by a row, or shrink it when going back. @param {1 | -1} step */
export function extendSelection(step) {
  const index = indexOf(state.cursor);
  const [row, next] = [state.rows[index], state.rows[index + step]];
  if (!row || !next) return;
  if (isMarked(row) && isMarked(next)) mark([row], false);
  else mark([row, next]);
  moveCursor(index + step);
}

/** @param {number} index @param {MouseEvent} event */
export function clickRow(index, { shiftKey, ctrlKey, metaKey }) {
  const { rows } = state;
  const from = indexOf(state.cursor);
  if (shiftKey && from >= 0) mark(rows.slice(Math.min(from, index), Math.max(from, index) + 1));
  else if (ctrlKey || metaKey) {
    const on = !isMarked(rows[index]);
    mark(selection());
    mark([rows[index]], on);
  } else update({ marked: new Map() });
  moveCursor(index);
}
