// The fields that the start form and the dialogs share.
import { fill, fillList, grouped, hasTerms, typeTerms, uploadTerms } from "#page/control/forms.js";
import { state } from "#viewer/control/state.js";
import { number, plural } from "#viewer/core/words.js";
import { PAGE } from "#viewer/views/editor.js";
import { html, withText } from "#viewer/views/parts.js";

/** @import { ListName } from "#page/control/forms.js" */
/** @import { Children } from "#viewer/views/parts.js" */

const TERMS_SHOWN = 200;

/** A form that Ctrl+Enter submits from any field.
 * @param {{id?: string, submit(): void, children: Children}} props */
export function Form({ id, submit, children }) {
  /** @param {Event} event */
  const onSubmit = (event) => {
    event.preventDefault();
    submit();
  };
  /** @param {KeyboardEvent} event */
  const onKeyDown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onSubmit(event);
  };
  return html`<form id=${id} ...${{ onSubmit, onKeyDown }}>${children}</form>`;
}

/** Ties a field to the state. @param {"text" | "root" | "size" | "depth" | "width" | "language"} name */
export const bound = (name) => ({
  id: name,
  autocomplete: "off",
  value: state.forms[name],
  onInput: withText((value) => fill({ [name]: value })),
});

/** @param {{name: "oneRoot" | "inner" | "propose", disabled?: boolean, children: Children}} props */
export function Check({ name, disabled, children }) {
  const checked = state.forms[name];
  return html`<label class="check">
    <input type="checkbox" id=${name} ...${{ checked, disabled }} onChange=${() => fill({ [name]: !checked })} />
    ${children}
  </label>`;
}

export function LanguageField() {
  const names = new Intl.DisplayNames("en", { type: "language" });
  return html`<label>Language
    <select ...${bound("language")}>
      <option value="">Detect</option>
      ${PAGE.languages.map((/** @type {string} */ tag) => html`<option value=${tag}>${names.of(tag)}</option>`)}
    </select>
  </label>`;
}

/** @param {{id: string, look?: string, multiple?: boolean, use(files: File[]): void,
 *   children: Children}} props */
export function FileButton({ id, look, multiple, use, children }) {
  /** @param {Event} event */
  const onChange = (event) => {
    const input = /** @type {HTMLInputElement} */ (event.currentTarget);
    const files = [...(input.files ?? [])];
    input.value = "";
    if (files.length) use(files);
  };
  return html`
    <button type="button" class=${look} onClick=${() => document.getElementById(id)?.click()}>
      ${children}
    </button>
    <input type="file" hidden ...${{ id, multiple, onChange }} />`;
}

/** @param {{name: string, remove(): void}} props */
export function FileChip({ name, remove }) {
  return html`<li class="file">
    <span class="label">${name}</span>
    <button type="button" class="icon push" aria-label="Remove ${name}" onClick=${remove}>×</button>
  </li>`;
}

/** Terms, typed or uploaded, above what the server made of them. @param {{name: ListName}} props */
export function TermsField({ name }) {
  const list = state.forms[name];
  const { upload, preview, text } = list;
  return html`<div class="field">
    <div class="actions">
      <label for=${name}><b>Terms</b></label>
      <${FileButton} id="${name}-file" look="link push" use=${(/** @type {File[]} */ [file]) => uploadTerms(name, file)}>
        Upload a list or table
      <//>
    </div>
    ${
      upload
        ? html`<ul><${FileChip} name=${upload.file.name} remove=${() => typeTerms(name, text)} /></ul>`
        : html`<textarea
          id=${name} spellcheck=${false} dir="auto" autofocus value=${text}
          placeholder="One on each line, or with commas between. A tab after a term starts its definition."
          onInput=${withText((typed) => typeTerms(name, typed))}
        />`
    }
    <div id="${name}-read" class="read" tabindex=${preview ? 0 : undefined} role="group" aria-label="What was read">
      ${
        preview
          ? html`<${TermsRead} ...${{ name, list, preview }} />`
          : html`<p class="muted">${hasTerms(list) ? "Reading…" : "What is read from them will show here."}</p>`
      }
    </div>
  </div>`;
}

/** @param {{name: ListName, list: TermList, preview: Preview}} props */
function TermsRead({ name, list, preview }) {
  const terms = grouped(list, preview.terms ?? []);
  const defined = terms.filter((spellings) => spellings.some(({ definition }) => definition));
  const apart = list.keepSpellingsApart;
  return html`
    <div class="actions">
      ${
        preview.terms &&
        html`<span role="status">
        ${plural(terms.length, "term")}${defined.length > 0 && `, ${number(defined.length)} with a definition`}
      </span>`
      }
      ${
        preview.table &&
        html`<button type="button" class="link" onClick=${() => uploadTerms(name)}>Columns…</button>`
      }
      ${
        preview.terms?.some((spellings) => spellings.length > 1) &&
        html`<label class="check push">
        <input type="checkbox" checked=${!apart} onChange=${() => fillList(name, { keepSpellingsApart: !apart })} />
        Join spellings
      </label>`
      }
    </div>
    <${Remarks} preview=${preview} />
    <${Chips} terms=${terms} />`;
}

/** @param {{preview: Preview}} props */
export function Remarks({ preview: { problem, notes = [] } }) {
  return html`${problem && html`<p class="problem" role="alert">${problem}</p>`}
    ${notes.map((note) => html`<p class="caution">${note}</p>`)}`;
}

/** @param {{terms: ReadTerm[][]}} props */
export function Chips({ terms }) {
  return html`<ul class="chips">
    ${terms.slice(0, TERMS_SHOWN).map(
      ([{ term, definition }, ...others]) => html`<li title=${definition}>
        <bdi>${term}</bdi>${others.map((other) => html`<span class="muted"> = ${other.term}</span>`)}
      </li>`,
    )}
    ${terms.length > TERMS_SHOWN && html`<li class="muted">and ${number(terms.length - TERMS_SHOWN)} more</li>`}
  </ul>`;
}

export function Advisor() {
  if (!state.advisor) return null;
  const title = "This server sends your terms to that language model, and weighs its answers.";
  const setAside = state.work?.tree.notes.get("advisor")?.weight === 0;
  return html`<span id="advisor" class="badge proposed" title=${title}>
    ${`Advisor: ${state.advisor}${setAside ? " (set aside as too weak)" : ""}`}
  </span>`;
}
