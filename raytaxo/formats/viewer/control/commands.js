// Every command once, with its keys. The keyboard, the buttons and the list of keys all read this.
import * as browsing from "#viewer/control/browsing.js";
import * as editing from "#viewer/control/editing.js";
import { listChanges } from "#viewer/control/keeping.js";
import * as picking from "#viewer/control/picking.js";
import * as reviewing from "#viewer/control/reviewing.js";
import { currentTree, currentWork, focusOn, state, update } from "#viewer/control/state.js";
import { finishTyping, startTyping } from "#viewer/control/typing.js";

const { single, selection, indexOf, moveCursor } = browsing;
const { answer, answers } = reviewing;
const any = () => state.cursor || state.marked.size;
const page = () => Math.floor(state.height / browsing.ROW_HEIGHT);

/** @type {(label: string, keys: string[], run: () => void) => Command} */
const motion = (label, keys, run) => ({ label, keys, run, inTree: true, repeats: true });

/** @type {(label: string, keys: string[], run: () => void, enabled?: () => unknown) => Command} */
const command = (label, keys, run, enabled) => ({ label, keys, run, enabled });

function markAll() {
  if (browsing.searching()) browsing.mark(state.rows);
  else browsing.mark(currentTree().children(state.cursor?.parent ?? null));
}

function markOne() {
  if (state.cursor) browsing.mark([state.cursor], !browsing.isMarked(state.cursor));
}

function focusSearch() {
  /** @type {HTMLInputElement} */ (document.getElementById("search")).select();
  focusOn("search");
}

/** By the heading that they have in the list of keys. A command with no label is not listed. */
export const GROUPS = {
  Browse: {
    down: motion("Next concept", ["↓"], () => moveCursor(indexOf(state.cursor) + 1)),
    up: motion("Previous concept", ["↑"], () => moveCursor(indexOf(state.cursor) - 1)),
    open: motion("Open a branch", ["→"], () => browsing.stepSideways(1)),
    close: motion("Close it, or go to the parent", ["←"], () => browsing.stepSideways(-1)),
    pageDown: motion("", ["PageDown"], () => moveCursor(indexOf(state.cursor) + page())),
    pageUp: motion("", ["PageUp"], () => moveCursor(indexOf(state.cursor) - page())),
    first: motion("", ["Home"], () => moveCursor(0)),
    last: motion("", ["End"], () => moveCursor(Infinity)),
    expand: command("Expand all", ["*"], () => browsing.openAll(true)),
    collapse: command("Collapse all", ["-"], () => browsing.openAll(false)),
    search: command("Search", ["/"], focusSearch),
    show: { ...motion("", ["Enter"], browsing.leaveSearch), enabled: browsing.searching },
    mark: { ...command("Select or deselect", ["Space"], markOne), inTree: true },
    markDown: motion("Select downwards", ["Shift+↓"], () => browsing.extendSelection(1)),
    markUp: motion("Select upwards", ["Shift+↑"], () => browsing.extendSelection(-1)),
    markAll: motion("Select the siblings, or all matches", ["Ctrl+A"], markAll),
    escape: command("Leave the search or selection", ["Escape"], editing.backOut),
  },
  Edit: {
    add: { ...command("Add a concept", ["Enter"], () => startTyping("sibling")), inTree: true },
    addChild: {
      ...command("Add a child", ["Shift+Enter"], () => startTyping("child"), single),
      inTree: true,
    },
    rename: command("Rename", ["R", "F2"], () => startTyping("label"), single),
    define: command("Edit the definition", ["E"], () => startTyping("definition"), single),
    synonym: command("Add a synonym", ["S"], () => startTyping("synonym"), single),
    move: command("Move under…", ["M"], picking.askWhereToMove, any),
    link: command("Also put under…", ["L"], picking.askForFurtherParent, any),
    indent: { ...command("Indent", ["Shift+→"], editing.indent, any), inTree: true },
    outdent: { ...command("Outdent", ["Shift+←"], editing.outdent, any), inTree: true },
    top: command(
      "Make a top term",
      ["T"],
      () => editing.moveUnder(editing.selectedBranches(), null),
      () => selection().some(({ parent }) => parent !== null),
    ),
    group: command(
      "Put under a new parent",
      ["G"],
      () => startTyping("parent", selection()[0]),
      any,
    ),
    merge: command("Merge into…", ["J"], picking.askWhatToMergeInto, any),
    remove: {
      ...command(
        "Remove, keeping the children",
        ["Delete", "Backspace"],
        editing.removeSelected,
        any,
      ),
      inTree: true,
    },
    removeBranch: {
      ...command(
        "Remove the whole branch",
        ["Shift+Delete", "Shift+Backspace"],
        () => editing.removeSelected(true),
        any,
      ),
      inTree: true,
    },
  },
  "Review and keep": {
    next: {
      ...command("Next to review", ["N"], () => reviewing.askNext(1)),
      repeats: true,
    },
    previous: {
      ...command("Previous", ["P"], () => reviewing.askNext(-1)),
      repeats: true,
    },
    accept: command(
      "Accept, or fix",
      ["A", "F"],
      () => answer(true),
      () => answers().yes,
    ),
    refuse: command(
      "Dismiss, or dissolve",
      ["D"],
      () => answer(false),
      () => answers().no,
    ),
    ...Object.fromEntries(
      Array.from("123456789", (key, n) => [
        `choice${key}`,
        command(n ? "" : "Take choice 1, and so on", [key], () => reviewing.choices()[n]?.take()),
      ]),
    ),
    undo: {
      ...command("Undo", ["Ctrl+Z", "U"], editing.undo, () => currentWork().heading.done),
      repeats: true,
    },
    redo: {
      ...command(
        "Redo",
        ["Ctrl+Shift+Z", "Shift+U", "Ctrl+Y"],
        editing.redo,
        () => currentWork().heading.done < currentWork().steps.length,
      ),
      repeats: true,
    },
    download: command("Download", ["Ctrl+S"], listChanges),
    help: command("All keys", ["?"], () => update({ helping: true })),
  },
};

/** @type {Record<string, Command>} */
export const COMMANDS = Object.assign({}, ...Object.values(GROUPS));

/** The server's page adds commands of its own.
 * @param {keyof typeof GROUPS} group @param {Record<string, Command>} commands */
export function define(group, commands) {
  Object.assign(GROUPS[group], commands);
  Object.assign(COMMANDS, commands);
}

/** @param {Command} command */
export const isEnabled = (command) => !command.enabled || Boolean(command.enabled());

/** @param {Command} command */
export function run(command) {
  update({ message: null });
  if (finishTyping() && isEnabled(command)) command.run();
}

/** @type {Record<string, string>} */
const KEY_NAMES = { ArrowUp: "↑", ArrowDown: "↓", ArrowLeft: "←", ArrowRight: "→", " ": "Space" };

/** @param {KeyboardEvent} event */
function nameOf({ key, ctrlKey, metaKey, shiftKey }) {
  // Keyboards differ in which signs and digits take Shift.
  const shifted = shiftKey && /^\p{L}/u.test(key);
  const name = KEY_NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key);
  return `${ctrlKey || metaKey ? "Ctrl+" : ""}${shifted ? "Shift+" : ""}${name}`;
}

/** @param {KeyboardEvent} event */
export function press(event) {
  const target = /** @type {Element} */ (event.target);
  if (!state.work || event.defaultPrevented || event.altKey || state.dragging) return;
  if (document.querySelector("dialog[open]")) return;
  const name = nameOf(event);
  const found = Object.values(COMMANDS).find((each) => each.keys.includes(name) && isEnabled(each));
  if (!found || (found.inTree && target.id !== "tree")) return;
  if (target.matches("input, textarea, select") && found !== COMMANDS.download) return;
  event.preventDefault();
  if (found.repeats || !event.repeat) run(found);
}

/** @param {KeyboardEvent} event */
export function pressWhileSearching(event) {
  if (event.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
  event.preventDefault();
  if (event.key === "Escape") browsing.find("");
  else if (event.key === "Enter" && state.cursor) browsing.leaveSearch();
  focusOn("tree");
}
