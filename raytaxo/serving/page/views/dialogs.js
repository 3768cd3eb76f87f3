import { downloadOffer, extensionOf, FORMATS, offerFormat } from "#page/control/files.js";
import { chooseInTable } from "#page/control/forms.js";
import { addTerms } from "#page/control/jobs.js";
import {
  Advisor,
  Check,
  Chips,
  Form,
  LanguageField,
  Remarks,
  TermsField,
} from "#page/views/fields.js";
import { state, update } from "#viewer/control/state.js";
import { listed, percent } from "#viewer/core/words.js";
import { closeDownload, DownloadDialog } from "#viewer/views/dialogs.js";
import { Dialog, html, withText } from "#viewer/views/parts.js";

const HEADER_WITHIN = 20; // rows

export function AddTerms() {
  if (!state.adding) return null;
  const close = () => update({ adding: false });
  return html`<${Dialog} id="adder" title="Add terms" onCancel=${close}>
    <${Form} submit=${addTerms}>
      <${TermsField} name="newTerms" />
      <div class="actions options">
        <${Check} name="propose">Propose new parents where they are missing<//>
        <${Check} name="inner" disabled=${state.forms.propose}>New terms may take existing ones as children<//>
      </div>
      <div class="actions options">
        <${LanguageField} /><${Advisor} />
        <button type="button" class="push" onClick=${close}>Cancel</button>
        <button id="place" class="primary">Place them</button>
      </div>
    <//>
  <//>`;
}

/** A table's sheets and columns as they were understood. Any of it can be changed. */
export function TableChoice() {
  const table = state.choosing?.preview.table;
  if (!state.choosing || !table) return null;
  const { source, preview, answer } = state.choosing;
  const { sheets, sheet, header, columns, roles } = table;
  const depth = Math.max(0, ...columns.map(({ cells }) => cells.length));
  const rows = Array.from({ length: Math.max(header, HEADER_WITHIN) }, (_, n) => n + 1);
  const used = (/** @type {string | null} */ role) => (role && role !== "ignore" ? "" : "ignored");
  return html`<${Dialog} id="table" title="How ${source.file.name} was read" onCancel=${() => answer(false)}>
    <div class="actions options">
      ${
        sheets.length > 1 &&
        html`<label>Sheet (of ${sheets.length})
        <select id="sheet" value=${sheet} onChange=${withText((name) => chooseInTable({ sheet: name }))}>
          ${sheets.map((name) => html`<option value=${name}>${name}</option>`)}
        </select>
      </label>`
      }
      <label>Headings
        <select id="header" value=${header} onChange=${withText((row) => chooseInTable({ header: Number(row) }))}>
          <option value="0">none</option>
          ${rows.map((row) => html`<option value=${row}>in row ${row}</option>`)}
        </select>
      </label>
    </div>
    <div class="cells">
      <table>
        <tr>
          ${columns.map(
            ({ letter, role }) => html`<td>
              <select id="role-${letter}" aria-label="What column ${letter} holds" value=${role ?? "ignore"}
                onChange=${withText((chosen) => chooseInTable({ letter, role: chosen }))}
              >
                ${[...new Set([...roles, role ?? "ignore"])]
                  .filter((each) => each !== "ignore")
                  .map((each) => html`<option value=${each}>${each.replaceAll("_", " ")}</option>`)}
                <option value="ignore">not read</option>
              </select>
            </td>`,
          )}
        </tr>
        <tr>
          ${columns.map(
            ({ letter, heading, role }) =>
              html`<th scope="col" class=${used(role)}><span class="muted">${letter}</span> ${heading}</th>`,
          )}
        </tr>
        ${Array.from(
          { length: depth },
          (_, n) =>
            html`<tr>${columns.map(({ cells, role }) => html`<td class=${used(role)}>${cells[n]}</td>`)}</tr>`,
        )}
      </table>
    </div>
    <p id="understood" role="status">${preview.understood}</p>
    <${Remarks} preview=${preview} />
    ${
      preview.terms &&
      html`<div class="read" tabindex="0" role="group" aria-label="Terms"><${Chips} terms=${preview.terms} /></div>`
    }
    <div class="actions">
      <button class="push" onClick=${() => answer(false)}>Cancel</button>
      <button id="use-table" class="primary" autofocus disabled=${Boolean(preview.problem)}
        onClick=${() => answer(true)}>${state.choosing.terms ? "Use these terms" : "Open"}</button>
    </div>
  <//>`;
}

export function Download() {
  // The offer outlasts its dialog, and even the work that it was made from.
  if (!state.changes || !state.offer) return null;
  const { format, lost, problem } = state.offer;
  const verdict = () => {
    if (problem) return html`<p class="problem">${problem}</p>`;
    if (!lost) return html`<p class="muted">Checking what this format holds…</p>`;
    if (!lost.length) return html`<p class="muted">✓ This format holds all of your work.</p>`;
    return html`<p class="caution">
      This file will lack ${listed(lost, Infinity)}. JSON holds everything, and so does this browser.
    </p>`;
  };
  return html`<${DownloadDialog}>
    <${Form} submit=${downloadOffer}>
      <div class="actions options">
        <label>Format
          <select id="format" value=${format.name} onChange=${withText(offerFormat)}>
            ${FORMATS.map(({ name, title }) => html`<option value=${name}>${title}</option>`)}
          </select>
        </label>
      </div>
      <div id="verdict" role="status">${verdict()}</div>
      <div class="actions">
        <button type="button" class="push" onClick=${closeDownload}>Cancel</button>
        <button id="save" class="primary" autofocus disabled=${Boolean(problem)}>
          Download ${extensionOf(format)}
        </button>
      </div>
    <//>
  <//>`;
}

export function Progress() {
  if (!state.job) return null;
  const { title, cancel, status, done = 0, total, error } = state.job;
  const stage =
    status === "queued" ? "Waiting for its turn" : total ? percent(done / total) : "Working…";
  return html`<${Dialog} id="job" title=${error ? `${title} did not work` : title} onCancel=${cancel}>
    ${
      error
        ? html`<p id="problem" class="problem" role="alert">${error}</p>`
        : html`<progress key=${Boolean(total)} aria-label="Progress" ...${total && { value: done, max: total }} />`
    }
    <div class="actions">
      <span id="stage" class="muted">${!error && stage}</span>
      <button id="stop" class="push" onClick=${cancel}>${error ? "Close" : "Cancel"}</button>
    </div>
  <//>`;
}

export function KeyRequest() {
  if (!state.keyRequest) return null;
  const { refused, answer } = state.keyRequest;
  const submit = () => {
    const field = /** @type {HTMLInputElement} */ (document.getElementById("key"));
    if (field.reportValidity()) answer(field.value.trim());
  };
  return html`<${Dialog} id="key-request" title="This server needs its API key" onCancel=${() => answer(null)}>
    ${refused && html`<p id="key-refused" class="problem" role="alert">That key was not accepted.</p>`}
    <${Form} submit=${submit}>
      <div class="actions">
        <input id="key" type="password" aria-label="API key" autocomplete="off" pattern="[ -~]+" required />
        <button type="button" onClick=${() => answer(null)}>Cancel</button>
        <button class="primary">Use key</button>
      </div>
    <//>
  <//>`;
}
