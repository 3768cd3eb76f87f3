// What is typed and uploaded, and how the server read it.
import { attempt, Failure, upload } from "#page/control/server.js";
import { state, update } from "#viewer/control/state.js";
import { storeDraft } from "#viewer/core/storage.js";

/** @typedef {"terms" | "newTerms"} ListName */

const READ_AFTER_MS = 250;

/** @type {TermList} */
export const NO_TERMS = { text: "", upload: null, preview: null, keepSpellingsApart: false };

/** @type {Forms} */
export const BLANK_FORMS = {
  terms: NO_TERMS,
  newTerms: NO_TERMS,
  mode: "build",
  text: "",
  passages: [],
  root: "",
  oneRoot: false,
  size: "",
  depth: "",
  width: "",
  language: "",
  inner: false,
  propose: false,
};

/** @param {Partial<Forms>} fields */
export function fill(fields) {
  update({ forms: { ...state.forms, ...fields } });
  // The editor says so where there is no storage; a form is too little to warn of.
  for (const [name, value] of Object.entries(fields)) storeDraft(name, value).catch(() => {});
}

/** @param {ListName} name @param {Partial<TermList>} fields */
export const fillList = (name, fields) => fill({ [name]: { ...state.forms[name], ...fields } });

/** @param {TermList} list */
export const hasTerms = (list) => Boolean(list.upload || list.text.trim());

/** Typed terms go through the same reader as a file. @param {TermList} list @returns {Source} */
const sourceOf = (list) => list.upload ?? { file: new File([list.text], "terms.txt") };

/** @param {Source} source @param {boolean} terms Or else a taxonomy.
 * @param {{signal?: AbortSignal, quiet?: boolean}} options @returns {Promise<Preview>} */
const previewOf = (source, terms, options) =>
  upload("preview", source, { terms: `${terms}` }, options);

/** @param {ListName} name @param {string} text */
export function typeTerms(name, text) {
  fillList(name, { text, upload: null, preview: null });
  const current = () => state.forms[name].text === text && !state.forms[name].upload;
  setTimeout(async () => {
    if (!current() || !text.trim()) return;
    const preview = await previewOf(sourceOf(state.forms[name]), true, { quiet: true }).catch(
      (error) => ({ table: null, problem: error.message }),
    );
    if (current()) fillList(name, { preview });
  }, READ_AFTER_MS);
}

/** Each term with its other spellings, inside `attempt`.
 * @param {ListName} name @param {AbortSignal} signal */
export async function termsOf(name, signal) {
  const list = state.forms[name];
  const preview = list.preview?.terms
    ? list.preview
    : await previewOf(sourceOf(list), true, { signal });
  if (!preview.terms) throw new Failure(preview.problem ?? "");
  return grouped(list, preview.terms);
}

/** @param {TermList} list @param {ReadTerm[][]} terms */
export const grouped = (list, terms) =>
  list.keepSpellingsApart ? terms.flat().map((term) => [term]) : terms;

/** Read a file. If it is a table, show how it was understood until the user is content.
 * @param {Source} source @param {boolean} terms */
export async function readFile(source, terms) {
  const preview = await attempt(`Reading ${source.file.name}`, async (signal) => {
    // The file on disk may change or go while the page still needs it.
    source = { ...source, file: new File([await source.file.arrayBuffer()], source.file.name) };
    return previewOf(source, terms, { signal });
  });
  if (!preview) return null;
  if (!preview.table) return { source, preview };
  const use = await new Promise((answer) =>
    update({ choosing: { source, terms, preview, answer } }),
  );
  const chosen = state.choosing;
  update({ choosing: null });
  return use ? chosen : null;
}

/** Read the table again. A new sheet has its columns found afresh.
 * @param {{sheet: string} | {header: number} | {letter: string, role: string}} choice */
export async function chooseInTable(choice) {
  const { choosing } = state;
  const table = choosing?.preview.table;
  if (!choosing || !table) return;
  const header = "header" in choice ? choice.header : table.header;
  const roles = table.columns.map(({ letter, role }) => {
    if (!("role" in choice)) return `${role ?? "ignore"}=${letter}`;
    const taken = role === choice.role && !["level", "parent"].includes(choice.role);
    return `${letter === choice.letter ? choice.role : (!taken && role) || "ignore"}=${letter}`;
  });
  const columns = [`header=${header}`, ...roles].join();
  const { file, sheet } = choosing.source;
  const source = "sheet" in choice ? { file, sheet: choice.sheet } : { file, sheet, columns };
  const preview = await attempt("Reading the table", (signal) =>
    previewOf(source, choosing.terms, { signal }),
  );
  if (preview) update({ choosing: { ...choosing, source, preview } });
}

/** With no file, the list that is there has its columns chosen again.
 * @param {ListName} name @param {File} [file] */
export async function uploadTerms(name, file) {
  const read = await readFile(file ? { file } : sourceOf(state.forms[name]), true);
  if (read) fillList(name, { upload: read.source, preview: read.preview });
}

/** @param {File[]} files */
export async function uploadText(files) {
  const passages = await attempt("Reading the text", async (signal) => {
    /** @type {Passage[]} */
    const read = [];
    for (const file of files) {
      const parts = Object.entries(await upload("text", { file }, {}, { signal }));
      for (const [name, text] of parts) read.push({ file: file.name, name, text });
    }
    return read;
  });
  const others = state.forms.passages.filter(
    ({ file }) => !files.some(({ name }) => name === file),
  );
  if (passages) fill({ passages: [...others, ...passages] });
}
