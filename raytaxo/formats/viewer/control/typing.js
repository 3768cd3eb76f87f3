// Names typed into the outline, and definitions and synonyms typed into the panel.
import { DRAFT, layOut, leaveSearch, reveal } from "#viewer/control/browsing.js";
import { groupUnder, named, perform, selectedBranches } from "#viewer/control/editing.js";
import { currentTree, focusOn, state, update } from "#viewer/control/state.js";
import * as edits from "#viewer/core/edits.js";
import { adoptProposal } from "#viewer/core/questions.js";

/** @param {Typing["kind"]} kind */
export function startTyping(kind, place = state.cursor, text = "") {
  const tree = currentTree();
  if (kind === "definition" || kind === "synonym") return focusOn(kind);
  if (kind !== "label") leaveSearch();
  if (place && kind === "child") {
    place = tree.home(place.id);
    state.opened.add(place.id);
  }
  if (place) reveal(place);
  const typing = { kind, place, text: place && kind === "label" ? tree.label(place.id) : text };
  update({ typing }, () => {
    const input = /** @type {HTMLInputElement | null} */ (document.getElementById("name"));
    input?.focus({ preventScroll: true });
    if (kind === "label") input?.select();
  });
  layOut();
}

export function cancelTyping() {
  update({ typing: null, rows: state.rows.filter(({ id }) => id !== DRAFT) });
}

/** Make the edit that was typed. If it is refused the text stays, and the result is false. */
export function finishTyping() {
  const { typing } = state;
  if (!typing) return true;
  cancelTyping();
  const done = commit(typing);
  if (!done) {
    update({ typing });
    layOut();
  }
  return done;
}

/** @param {Typing} typing */
function commit({ kind, place, text }) {
  const label = edits.tidy(text);
  if (place && kind === "definition") {
    return perform(`Changed the definition of ${named([place])}`, (tree) => {
      edits.reword(tree, place.id, { definition: text.trim() || undefined });
      return [place];
    });
  }
  if (!label) return true;
  if (kind === "parent") return groupUnder(selectedBranches(), label);
  if (place && kind === "label") return renameTo(place, label);
  if (place && kind === "synonym") {
    return perform(`Gave ${named([place])} the synonym “${label}”`, (tree) => {
      edits.setSynonyms(tree, place.id, [...(tree.get(place.id).concept.synonyms ?? []), label]);
      return [place];
    });
  }
  return perform(`Added “${label}”`, (tree) => {
    const parent = (kind === "child" ? place?.id : place?.parent) ?? null;
    edits.refuseTwin(tree, label, parent);
    return [edits.add(tree, label, parent, tree.rankAfter(kind === "child" ? null : place))];
  });
}

/** Naming a proposed parent also accepts it. @param {Place} place @param {string} label */
export function renameTo(place, label) {
  if (label === currentTree().label(place.id)) return true;
  return perform(`Renamed ${named([place])} to “${label}”`, (tree) => {
    edits.rename(tree, place.id, label);
    adoptProposal(tree, place.id);
    return [place];
  });
}

/** As in an outliner, Enter goes on to the next new concept, and Tab changes its level.
 * @param {KeyboardEvent} event */
export function pressWhileNaming(event) {
  const { typing } = state;
  if (!typing || event.isComposing) return;
  const { kind, place, text } = typing;
  const adding = kind === "sibling" || kind === "child";
  if (event.key === "Tab" && adding) {
    if (!place) return;
    const outside = kind === "sibling" && place.parent !== null && currentTree().home(place.parent);
    if (event.shiftKey) startTyping("sibling", outside || place, text);
    else startTyping("child", place, text);
  } else if (event.key === "Enter") {
    if (!finishTyping()) return;
    if (adding && text.trim()) startTyping("sibling");
    else focusOn("tree");
  } else if (event.key === "Escape") {
    cancelTyping();
    focusOn("tree");
  } else return;
  event.preventDefault();
}

/** @param {KeyboardEvent} event */
export function pressWhileDescribing(event) {
  if (event.isComposing || event.shiftKey || !["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  // Synonyms come in runs.
  const stay = event.key === "Enter" && state.typing?.kind === "synonym";
  if (event.key === "Escape") cancelTyping();
  else finishTyping();
  if (!stay) focusOn("tree");
}

/** Going elsewhere keeps what was typed, where it can be kept. @param {FocusEvent} event */
export function leaveField({ target }) {
  // A field also loses the focus when it is redrawn elsewhere, or when the window does.
  queueMicrotask(() => {
    const elsewhere = target !== document.activeElement && document.activeElement?.id !== "name";
    if (elsewhere && !finishTyping()) cancelTyping();
  });
}
