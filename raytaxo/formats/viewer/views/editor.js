// The editor as a whole. The exported page and the server's page each put their own tools in it.
import { press } from "#viewer/control/commands.js";
import { warnBeforeLeaving } from "#viewer/control/opening.js";
import { currentWork, drawWith, state } from "#viewer/control/state.js";
import { listed, plural } from "#viewer/core/words.js";
import { render } from "#viewer/vendor/preact.js";
import { Details } from "#viewer/views/details.js";
import { Help, Picker } from "#viewer/views/dialogs.js";
import { Outline } from "#viewer/views/outline.js";
import { CommandButton, html } from "#viewer/views/parts.js";
import { Queue } from "#viewer/views/queue.js";

/** @import { Children } from "#viewer/views/parts.js" */

const data = /** @type {HTMLElement} */ (document.getElementById("page-data"));
/** What Python put into the page. */
export const PAGE = { ...JSON.parse(data.textContent), digest: data.dataset.digest };

const HINTS = { Enter: "add", R: "rename", M: "move", Space: "select", N: "next", U: "undo" };

/** @param {() => Children} App */
export function mount(App) {
  const root = document.body.appendChild(document.createElement("div"));
  root.id = "app";
  addEventListener("keydown", press);
  addEventListener("beforeunload", warnBeforeLeaving);
  drawWith(() => {
    const focused = document.activeElement;
    render(html`<${App} />`, root);
    // Whatever takes the focus away with it must not leave the keyboard with nowhere to be.
    const gone = !focused?.isConnected || focused.matches(":disabled");
    if (gone && !document.querySelector("dialog[open]")) {
      document.getElementById("tree")?.focus({ preventScroll: true });
    }
  });
}

/** @param {{title: string, children?: Children}} props */
export function Editor({ title, children }) {
  const { message } = state;
  return html`
    <header>
      <h1>${title}</h1>
      <span id="summary" class="muted">${plural(currentWork().heading.size, "concept")}</span>
      <${Safety} />
      <div class="actions push">
        <${CommandButton} name="undo" look="quiet">Undo<//>
        <${CommandButton} name="redo" look="quiet">Redo<//>
        ${children}
        <${CommandButton} name="download" look="primary">Download…<//>
      </div>
    </header>
    <main id="editor"><${Outline} /><${Details} /><${Queue} /></main>
    <footer>
      <p id="message" role="status" class=${message?.warning && "warning"}>${message?.text}</p>
      <p class="hints" hidden=${Boolean(message)}>
        ${Object.entries(HINTS).map(([key, verb]) => html`<span><kbd>${key}</kbd> ${verb}</span>`)}
      </p>
      <${CommandButton} name="help" look="quiet push" showKey>All keys<//>
    </footer>
    <${Picker} />
    <${Help} />`;
}

/** Where the work is kept, and where it is not. */
function Safety() {
  const { unsaved, heading } = currentWork();
  const partly = heading.savedAt === heading.done;
  const storage = {
    none: "",
    writing: "Saving…",
    written: "Saved in this browser",
    failed: "This browser cannot save your work",
  }[state.storage];
  return html`
    ${
      unsaved &&
      html`<span id="unsaved" class="badge middle" title=${partly ? `The file lacks ${listed(heading.lost, Infinity)}.` : ""}>
      ${partly ? "Downloaded in part" : "Not downloaded"}
    </span>`
    }
    <span id="storage" class=${state.storage === "failed" ? "badge low" : "muted"}>${storage}</span>`;
}
