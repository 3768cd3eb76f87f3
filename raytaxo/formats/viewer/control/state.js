// The one state. Controls change it through `update`; views only draw it.

/** The height of the bars, as a guess until the tree is drawn and measured. */
const AROUND_TREE = 180;

export const blankView = () => ({
  cursor: null,
  marked: new Map(),
  opened: new Set(),
  query: "",
  rows: [],
  scrollTop: 0,
  asked: null,
  message: null,
  typing: null,
  picking: null,
  dragging: null,
  helping: false,
  changes: null,
});

export const state = /** @type {State} */ (
  /** @type {Partial<State>} */ ({
    work: null,
    storage: "none",
    height: innerHeight - AROUND_TREE,
    ...blankView(),
  })
);

/** For code that runs only while there is work on the screen. */
export function currentWork() {
  if (!state.work) throw new Error("No taxonomy is open.");
  return state.work;
}

export const currentTree = () => currentWork().tree;

let draw = () => {};
/** Null unless a drawing is due, as the first is. @type {(() => void)[] | null} */
let effects = [];

function flush() {
  const due = effects ?? [];
  effects = null;
  draw();
  for (const effect of due) effect();
}

/** @param {() => void} drawing */
export function drawWith(drawing) {
  draw = drawing;
  flush();
}

/** Change the state. It is drawn once, when the running code has finished.
 * @param {Partial<State>} [patch] @param {() => void} [afterwards] */
export function update(patch, afterwards) {
  Object.assign(state, patch);
  if (!effects) {
    effects = [];
    queueMicrotask(flush);
  }
  if (afterwards) effects.push(afterwards);
}

/** @param {string} id */
export function focusOn(id) {
  update({}, () => document.getElementById(id)?.focus({ preventScroll: id === "tree" }));
}

/** @param {string} text */
export function say(text, warning = false) {
  update({ message: { text, warning } });
}
