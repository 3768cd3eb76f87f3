// Opening work and downloading it, and the address that names what is on the screen.
import { readFile } from "#page/control/forms.js";
import { request, upload } from "#page/control/server.js";
import { download, keep, listChanges } from "#viewer/control/keeping.js";
import { resume, show } from "#viewer/control/opening.js";
import { currentTree, currentWork, focusOn, say, state, update } from "#viewer/control/state.js";
import { brokenCycles, losses } from "#viewer/core/differences.js";
import { forget, storedWork } from "#viewer/core/storage.js";
import { Taxonomy } from "#viewer/core/taxonomy.js";
import { listed } from "#viewer/core/words.js";
import { Work } from "#viewer/core/work.js";
import { PAGE } from "#viewer/views/editor.js";

/** @type {FileFormat[]} */
export const FORMATS = PAGE.formats;
const START = "#new";
const WARNINGS_SHOWN = 4;

/** @param {Work} work */
export function begin(work) {
  history.pushState(null, "", `#${work.heading.id}`);
  show(work);
  keep();
}

/** Work that is in neither a file nor the browser's storage would be gone. */
function mayLeave() {
  const endangered = state.storage === "failed" && state.work?.unsaved;
  return !endangered || confirm("This work is saved nowhere. Leave it and lose it?");
}

export async function showStart() {
  if (!mayLeave()) return;
  if (location.hash !== START) history.pushState(null, "", START);
  show(null);
  focusOn("terms");
  update({ recent: await storedWork().catch(() => []) });
}

/** Show what the address names. The bare address names the latest work, as after a crash. */
export async function followAddress() {
  if (!mayLeave()) return history.pushState(null, "", `#${currentWork().heading.id}`);
  update({ storage: "none" });
  state.job?.cancel();
  state.choosing?.answer(false);
  update({ adding: false });
  const { hash } = location;
  const resumed = hash !== START && (await resume(({ id }) => !hash || hash === `#${id}`));
  history.replaceState(null, "", resumed ? `#${currentWork().heading.id}` : START);
  if (!resumed) await showStart();
}

/** @param {Heading} heading */
export async function discard({ id, name, savedAt, done, lost }) {
  const safe = savedAt === done && !lost.length;
  if (!safe && !confirm(`No file holds all of “${name}”. Discard it for good?`)) return;
  await forget(id);
  await showStart();
}

/** Undefined over plain HTTP to another machine, where browsers withhold this. @param {Blob} file */
async function digestOf(file) {
  const digest = await crypto.subtle?.digest("SHA-256", await file.arrayBuffer());
  return digest && new Uint8Array(digest).join();
}

/** @param {File} file */
export async function openFile(file) {
  const digest = await digestOf(file);
  const earlier = state.recent.find(
    (each) => digest && each.digest === digest && each.savedAt === each.done && each.lost.length,
  );
  if (earlier && (await resume(({ id }) => id === earlier.id))) {
    history.pushState(null, "", `#${earlier.id}`);
    return say(`This browser had kept what the file could not: ${listed(earlier.lost, Infinity)}.`);
  }
  const { source, preview } = (await readFile({ file }, false)) ?? {};
  if (!source || !preview?.taxonomy) return;
  const { taxonomy, understood, notes, format = "json" } = preview;
  const [, name, extension] = file.name.match(/(.*)(\.[^.]*)$/s) ?? [];
  const opened = { columns: source.columns, sheet: source.sheet, format, extension };
  begin(Work.begin(taxonomy, { name, format, source: file.name, opened }));
  const cycles = brokenCycles(currentTree());
  const warnings = [...(notes ?? []), ...cycles.map((cycle) => `Set aside: ${cycle}.`)];
  say([`${understood}.`, ...warnings.slice(0, WARNINGS_SHOWN)].join(" "), warnings.length > 0);
}

/** A file that is written back keeps its extension. @param {FileFormat} format */
export function extensionOf({ name, extensions }) {
  const { opened } = currentWork().heading;
  return opened?.format === name ? opened.extension : extensions[0];
}

export function openDownload() {
  listChanges();
  offerFormat(currentWork().heading.format);
}

let offering = new AbortController();

/** Make the file, and read it back to learn what it cannot hold. @param {string} name */
export function offerFormat(name) {
  offering.abort();
  offering = new AbortController();
  const { signal } = offering;
  const format = FORMATS.find((each) => each.name === name) ?? FORMATS[0];
  /** @param {{lost?: string[], problem?: string}} facts */
  const learn = (facts) =>
    signal.aborted || update({ offer: state.offer && { ...state.offer, ...facts } });
  const make = async () => {
    const body = { taxonomy: currentWork().forFile(), format: format.name };
    const file = await (await request("v1/files/export", { body, signal })).blob();
    learn({ lost: await lostIn(file, format, signal) });
    return file;
  };
  const file = make().catch((error) => {
    learn({ problem: error.message });
    return null;
  });
  update({ offer: { format, file } });
}

/** @param {Blob} blob @param {FileFormat} format @param {AbortSignal} signal */
async function lostIn(blob, format, signal) {
  // An exported page is this editor, with the whole taxonomy in it.
  if (format.name === "html") return [];
  if (!format.readable) return ["a form that raytaxo can open again"];
  const { tree, heading } = currentWork();
  const choice = heading.opened?.format === format.name && heading.opened;
  const file = new File([blob], heading.name + extensionOf(format));
  return losses(tree, new Taxonomy(await upload("taxonomy", { ...choice, file }, {}, { signal })));
}

export async function downloadOffer() {
  const made = state.offer?.file;
  const file = await made;
  const digest = file && (await digestOf(file));
  if (!file || !state.changes || !state.offer || state.offer.file !== made) return;
  const { format, lost = [] } = state.offer;
  download(file, extensionOf(format), { format: format.name, lost, digest: digest ?? undefined });
  if (lost.length)
    say(`Downloaded, without ${listed(lost, Infinity)}. JSON holds everything.`, true);
}
