// The first screen: make a taxonomy, open one, or go on with one.
import { discard, openFile } from "#page/control/files.js";
import { fill, hasTerms, uploadText } from "#page/control/forms.js";
import { makeTaxonomy, startEmpty, tryExample } from "#page/control/jobs.js";
import {
  Advisor,
  bound,
  Check,
  FileButton,
  FileChip,
  Form,
  LanguageField,
  TermsField,
} from "#page/views/fields.js";
import { state } from "#viewer/control/state.js";
import { plural } from "#viewer/core/words.js";
import { html } from "#viewer/views/parts.js";

const MODES = /** @type {const} */ ([
  ["build", "Build", "Link the terms that I have, or find them in text"],
  ["organize", "Organize", "Merge duplicates in a flat list, and propose parents"],
]);

export function Start() {
  const building = state.forms.mode === "build";
  return html`
    <header><h1>raytaxo</h1><${Advisor} /></header>
    <main id="start">
      <${Form} id="new" submit=${makeTaxonomy}>
        <h2>New taxonomy</h2>
        <div class="modes" role="radiogroup" aria-label="What to do">
          ${MODES.map(
            ([mode, title, purpose]) => html`<label>
              <input type="radio" name="mode" id="mode-${mode}" checked=${state.forms.mode === mode}
                onChange=${() => fill({ mode })} />
              <span class="two-lines"><b>${title}</b><span class="muted">${purpose}</span></span>
            </label>`,
          )}
        </div>
        <div class="columns"><${TermsField} name="terms" />${building && html`<${TextField} />`}</div>
        <div class="actions options">
          ${building ? html`<${BuildOptions} />` : html`<${OrganizeOptions} />`}
          <${LanguageField} />
        </div>
        <div class="actions">
          <button id="make" class="primary">${building ? "Build" : "Organize"}</button>
          <button type="button" id="example" class="quiet" onClick=${tryExample}>Try an example</button>
          <button type="button" id="empty" class="quiet" onClick=${startEmpty}>Start empty</button>
        </div>
      <//>
      <${Existing} />
    </main>`;
}

function TextField() {
  const { passages } = state.forms;
  const names = [...new Set(passages.map(({ file }) => file))];
  /** @param {string} name */
  const remove = (name) => () => fill({ passages: passages.filter(({ file }) => file !== name) });
  return html`<div class="field">
    <div class="actions">
      <label for="text"><b>Text</b> <span class="muted">optional</span></label>
      <${FileButton} id="text-file" look="link push" multiple use=${uploadText}>Upload documents<//>
    </div>
    <textarea dir="auto" ...${bound("text")}
      placeholder="With terms, it is evidence for their links. Alone, it is where the terms come from. You can upload PDF, Word, HTML, Markdown and plain text." />
    ${
      names.length > 0 &&
      html`<ul id="documents">${names.map((name) => html`<${FileChip} name=${name} remove=${remove(name)} />`)}</ul>`
    }
  </div>`;
}

function BuildOptions() {
  const { terms, text, passages } = state.forms;
  const fromText = !hasTerms(terms) && Boolean(text.trim() || passages.length);
  return html`
    <label>Root <input placeholder="optional" ...${bound("root")} /></label>
    <${Check} name="oneRoot">One top term<//>
    ${fromText && html`<${Count} name="size">Terms to find<//>`}`;
}

function OrganizeOptions() {
  return html`<${Count} name="depth">Levels<//><${Count} name="width">Children of a parent<//>`;
}

/** @param {{name: "size" | "depth" | "width", children: string}} props */
function Count({ name, children }) {
  return html`<label>${children} <input inputmode="numeric" placeholder="auto" ...${bound(name)} /></label>`;
}

function Existing() {
  const when = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return html`<section id="existing" aria-labelledby="existing-title">
    <h2 id="existing-title">Existing taxonomy</h2>
    <p class="muted">Edit, extend, audit or convert it: Excel, CSV, SKOS, OWL, OBO, JSON, paths, outlines.</p>
    <${FileButton} id="taxonomy-file" use=${(/** @type {File[]} */ [file]) => openFile(file)}>Open a file…<//>
    ${state.recent.length > 0 && html`<h3>Saved in this browser</h3>`}
    <ul id="recent">
      ${state.recent.map(
        (heading) => html`<li key=${heading.id}>
          <a href="#${heading.id}" class="two-lines">
            <span class="label">${heading.name}</span>
            <span class="muted">${plural(heading.size, "concept")} · ${when.format(heading.updated)}</span>
          </a>
          <button class="icon" aria-label="Discard ${heading.name}" onClick=${() => discard(heading)}>×</button>
        </li>`,
      )}
    </ul>
  </section>`;
}
