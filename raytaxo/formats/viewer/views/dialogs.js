import { GROUPS } from "#viewer/control/commands.js";
import { offer, pick, pressWhilePicking } from "#viewer/control/picking.js";
import { currentTree, currentWork, state, update } from "#viewer/control/state.js";
import { highlighter } from "#viewer/core/search.js";
import { number, plural } from "#viewer/core/words.js";
import { BUILT } from "#viewer/core/work.js";
import { Dialog, Highlighted, html, Path, withText } from "#viewer/views/parts.js";

const LISTED = 200; // of each kind of change

export function Picker() {
  if (!state.picking) return null;
  const { title, query, options, active } = state.picking;
  const pattern = highlighter(query.split(/\s+/));
  return html`<${Dialog} id="picker" title=${title} onCancel=${() => pick()}>
    <input
      id="picker-search" role="combobox" aria-label="Concept" placeholder="Type a name or a path"
      autocomplete="off" aria-controls="options" aria-expanded=${options.length > 0}
      aria-activedescendant=${options.length ? `option-${active}` : undefined}
      value=${query} onInput=${withText(offer)} onKeyDown=${pressWhilePicking}
    />
    <ul id="options" role="listbox" aria-label="Concepts" hidden=${!options.length}>
      ${options.map(
        ({ id, label }, n) => html`<li
          id="option-${n}" role="option" aria-selected=${n === active} onClick=${() => pick(n)}
        >
          ${
            id
              ? html`<bdi class="label"><${Highlighted} text=${label} pattern=${pattern} /></bdi>
                <${Path} place=${currentTree().home(id)} />`
              : html`<span class="label">+ A new concept, “${label}”</span>`
          }
        </li>`,
      )}
    </ul>
    ${!options.length && html`<p class="empty" role="status">No concept that it could go to.</p>`}
    <div class="actions"><button class="push" onClick=${() => pick()}>Cancel</button></div>
  <//>`;
}

export function Help() {
  if (!state.helping) return null;
  const close = () => update({ helping: false });
  return html`<${Dialog} id="keys" title="Keys" onCancel=${close}>
    <div class="columns">
      ${Object.entries(GROUPS).map(
        ([title, commands]) => html`<div>
          <h3>${title}</h3>
          <dl>
            ${Object.values(commands).map(
              ({ label, keys }) => label && html`<dt>${label}</dt><dd><kbd>${keys[0]}</kbd></dd>`,
            )}
          </dl>
        </div>`,
      )}
    </div>
    <div class="actions">
      <span class="muted">On a Mac, ⌘ does for Ctrl. With a mouse, Shift and Ctrl select several.</span>
      <button class="push" onClick=${close}>Close</button>
    </div>
  <//>`;
}

/** Lists the changes. Its children are what chooses the file and makes it.
 * @param {{children: import("#viewer/views/parts.js").Children}} props */
export function DownloadDialog({ children }) {
  const { changes } = state;
  if (!changes) return null;
  const { source, size } = currentWork().heading;
  const since = source === BUILT ? "since it was built" : "since the file was opened";
  return html`<${Dialog} id="downloading" title="Download ${plural(size, "concept")}"
    onCancel=${closeDownload}
  >
    <p class="muted">${changes.length ? `What has changed ${since}:` : `Nothing has changed ${since}.`}</p>
    ${
      changes.length > 0 &&
      html`<div id="changes" tabindex="0" role="group" aria-label="Changes">
      ${changes.map(
        ([kind, lines]) => html`<h3>${kind} <span>${number(lines.length)}</span></h3>
          <ul>
            ${lines.slice(0, LISTED).map((line) => html`<li>${line}</li>`)}
            ${lines.length > LISTED && html`<li class="muted">and ${number(lines.length - LISTED)} more</li>`}
          </ul>`,
      )}
    </div>`
    }
    ${children}
  <//>`;
}

export const closeDownload = () => update({ changes: null });
