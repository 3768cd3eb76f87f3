// From what the user asks for to an edit, and from the edit to the screen and the storage.
import {
  indexOf,
  layOut,
  leaveSearch,
  mark,
  moveCursor,
  reveal,
  searching,
  selection,
} from "#viewer/control/browsing.js";
import { keep } from "#viewer/control/keeping.js";
import { currentTree, currentWork, focusOn, say, state, update } from "#viewer/control/state.js";
import * as edits from "#viewer/core/edits.js";
import { Refusal } from "#viewer/core/taxonomy.js";
import { plural, quoted } from "#viewer/core/words.js";

/** @import { Taxonomy } from "#viewer/core/taxonomy.js" */

/**
 * Make an edit as one step of the history. The places that it returns become the selection.
 * The result is false if the edit was refused.
 * @param {string} title @param {(tree: Taxonomy) => Place[]} edit
 */
export function perform(title, edit) {
  try {
    const places = currentWork().perform(title, { cursor: state.cursor, asked: state.asked }, edit);
    if (places) changed(`${title}.`, places);
    return true;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    say(error.message, true);
    return false;
  }
}

/** @param {string} message @param {(Place | null)[]} wanted */
function changed(message, wanted) {
  const tree = currentTree();
  const index = indexOf(state.cursor);
  const places = wanted.filter((place) => place !== null).filter((place) => tree.holds(place));
  for (const place of places) for (const id of tree.path(place)) state.opened.add(id);
  update({ marked: new Map() });
  layOut();
  if (places.length > 1) mark(places);
  if (places.length) reveal(places[0]);
  else moveCursor(state.cursor ? indexOf(state.cursor) : index);
  say(message);
  keep();
}

export function undo() {
  const step = currentWork().undo();
  update({ asked: step.from.asked });
  changed(`Undone: ${step.title}.`, [step.from.cursor]);
}

export function redo() {
  const step = currentWork().redo();
  changed(`Redone: ${step.title}.`, [step.to]);
}

/** @param {{id: string}[]} places */
export function named(places) {
  const tree = currentTree();
  if (places.length > 3) return plural(places.length, "concept");
  return quoted(places.map(({ id }) => tree.label(id)));
}

/** The selection, less what will come along inside a selected branch. */
export const selectedBranches = () => edits.outermost(currentTree(), selection());

/** @param {Place[]} places @param {string | null} parent */
export function moveUnder(places, parent) {
  const where = parent === null ? "to the top" : `under ${named([{ id: parent }])}`;
  perform(`Moved ${named(places)} ${where}`, (tree) =>
    places.map((place) => {
      if (parent !== null) return edits.move(tree, place, parent);
      edits.relink(tree, place.id, []);
      return tree.home(place.id);
    }),
  );
}

/** Move the selection under the sibling above it. */
export function indent() {
  leaveSearch();
  const places = selectedBranches();
  const ids = new Set(places.map(({ id }) => id));
  const siblings = currentTree().children(places[0].parent);
  const above = siblings[siblings.findIndex(({ id }) => ids.has(id)) - 1];
  if (above) moveUnder(places, above.id);
  else say("There is no concept above it at this level to go under.", true);
}

/** Move each selected concept up a level, to follow its parent. */
export function outdent() {
  const places = selectedBranches();
  perform(`Moved ${named(places)} up a level`, (tree) => {
    const moved = places.toReversed().map((place) => {
      if (place.parent === null) return place;
      const parent = tree.home(place.parent);
      return edits.move(tree, place, parent.parent, tree.rankAfter(parent));
    });
    return moved.reverse();
  });
}

/** A concept with several parents loses only the link that is selected. */
export function removeSelected(withBranches = false) {
  const places = selection();
  const shared = places.filter(({ id }) => currentTree().get(id).links.length > 1);
  const parents = places.some(({ id }) => currentTree().children(id).length);
  const fate = withBranches ? ", with all below" : "; the children moved up a level";
  const title =
    shared.length === places.length
      ? `Removed ${named(places)} from here, but not from under other parents`
      : `Removed ${named(places)}${parents ? fate : ""}`;
  perform(title, (tree) => {
    for (const place of shared) edits.move(tree, place, null);
    for (const place of new Set(places).difference(new Set(shared))) {
      if (tree.entries.has(place.id))
        (withBranches ? edits.removeBranch : edits.remove)(tree, place.id);
    }
    return [];
  });
}

/** @param {Place[]} places @param {string} kept */
export function mergeInto(places, kept) {
  const ids = [...new Set(places.map(({ id }) => id))].filter((id) => id !== kept);
  perform(`Merged ${named(ids.map((id) => ({ id })))} into ${named([{ id: kept }])}`, (tree) => {
    for (const id of ids) edits.merge(tree, id, kept);
    return [tree.home(kept)];
  });
}

/** @param {Place[]} places @param {string} label */
export function groupUnder(places, label) {
  return perform(`Put ${named(places)} under the new “${label}”`, (tree) => {
    const parent = edits.group(tree, places, label);
    state.opened.add(parent.id);
    return [parent];
  });
}

/** @param {Place} place @param {string} name */
export function removeSynonym(place, name) {
  perform(`Removed the synonym “${name}”`, (tree) => {
    const names = tree.get(place.id).concept.synonyms ?? [];
    edits.setSynonyms(
      tree,
      place.id,
      names.filter((other) => other !== name),
    );
    return [place];
  });
}

/** Escape gives up one thing at a time. */
export function backOut() {
  if (searching()) leaveSearch();
  else update({ marked: new Map(), message: null });
  focusOn("tree");
}
