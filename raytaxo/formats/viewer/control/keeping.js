// Keeping work: in the browser after every step, and in a file when the user asks.
import { currentWork, say, state, update } from "#viewer/control/state.js";
import { differences } from "#viewer/core/differences.js";
import { store } from "#viewer/core/storage.js";
import { Taxonomy } from "#viewer/core/taxonomy.js";

let writes = 0;

export async function keep() {
  const work = currentWork();
  const write = ++writes;
  update({ storage: "writing" });
  try {
    if (await store(work))
      say("Another tab has changed this taxonomy. This tab now has a copy.", true);
    if (state.work !== work) return;
    history.replaceState(null, "", `#${work.heading.id}`);
    if (write === writes) update({ storage: "written" });
  } catch {
    // The disk is full, or the browser allows this page no storage.
    update({ storage: "failed" });
  }
}

export function listChanges() {
  const { start, tree } = currentWork();
  update({ changes: differences(new Taxonomy(start), tree) });
}

/** @param {Blob} file @param {string} extension @param {Partial<Heading>} facts About the file. */
export function download(file, extension, facts) {
  const { heading } = currentWork();
  const link = document.createElement("a");
  Object.assign(link, { href: URL.createObjectURL(file), download: heading.name + extension });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  Object.assign(heading, { savedAt: heading.done, lost: [], ...facts });
  update({ changes: null });
  say(`Downloaded ${link.download}.`);
  keep();
}
