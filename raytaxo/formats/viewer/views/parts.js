// Small pieces that several views draw. Whatever `html` is given as a value stays text.
import { COMMANDS, isEnabled, run } from "#viewer/control/commands.js";
import { currentTree, focusOn } from "#viewer/control/state.js";
import { DOUBTFUL_BELOW } from "#viewer/core/questions.js";
import { percent } from "#viewer/core/words.js";
import htm from "#viewer/vendor/htm.js";
import { h } from "#viewer/vendor/preact.js";

/** @typedef {import("preact").ComponentChildren} Children */

export const html = htm.bind(h);

const SURE_FROM = 0.8;

/** A handler that is given the text of its field. @param {(text: string) => void} handle */
export const withText = (handle) => (/** @type {Event} */ event) =>
  handle(/** @type {HTMLInputElement} */ (event.currentTarget).value);

/** A handler that ignores a double click's second half, which would land on whatever came next.
 * @param {() => void} action */
export const once = (action) => (/** @type {MouseEvent} */ event) => {
  focusOn("tree");
  if (event.detail < 2) action();
};

/** @param {{name: string, id?: string, look?: string, showKey?: boolean, children: Children}} props */
export function CommandButton({ name, id = name, look, showKey, children }) {
  const command = COMMANDS[name];
  const [key] = command.keys;
  const act = () => run(command);
  return html`<button
    id=${id} class=${look} title="${command.label} (${key})" disabled=${!isEnabled(command)}
    onClick=${command.repeats ? act : once(act)}
  >${children}${showKey && html`<kbd aria-hidden="true">${key}</kbd>`}</button>`;
}

/** @param {{text: string, pattern: RegExp}} props */
export function Highlighted({ text, pattern }) {
  return text.split(pattern).map((part, n) => (n % 2 ? html`<mark>${part}</mark>` : part));
}

/** @param {{confidence?: number | null, doubtful?: boolean}} props */
export function Confidence({ confidence, doubtful }) {
  if (confidence == null) return null;
  const low = doubtful || confidence < DOUBTFUL_BELOW;
  const level = low ? "low" : confidence < SURE_FROM ? "middle" : "high";
  return html`<span class="badge ${level}">${low && "? "}${percent(confidence)}</span>`;
}

/** A link's confidence, or what the reviewer did with it. @param {{link?: Link}} props */
export function LinkBadge({ link }) {
  const { reviewed, contradicts } = link?.metadata ?? {};
  if (reviewed) return html`<span class="badge done">✓ ${String(reviewed)}</span>`;
  return html`<${Confidence} confidence=${link?.confidence} doubtful=${contradicts?.length} />`;
}

/** A long path loses its start, since its end tells most. @param {{place: Place}} props */
export function Path({ place }) {
  const tree = currentTree();
  const text =
    tree
      .path(place)
      .map((id) => tree.label(id))
      .join(" › ") || "top term";
  return html`<span class="path" title=${text}><bdi>${text}</bdi></span>`;
}

/** @param {HTMLDialogElement} dialog */
function showModal(dialog) {
  dialog.showModal();
  return () => dialog.close();
}

/** Modal for as long as it is drawn.
 * @param {{id: string, title: string, onCancel(): void, children: Children}} props */
export function Dialog({ id, title, onCancel, children }) {
  return html`<dialog id=${id} ref=${showModal} aria-labelledby="${id}-title" onCancel=${onCancel}>
    <h2 id="${id}-title">${title}</h2>
    ${children}
  </dialog>`;
}
