import { layOut, moveCursor, reveal } from "#viewer/control/browsing.js";
import { askNext } from "#viewer/control/reviewing.js";
import { blankView, focusOn, state, update } from "#viewer/control/state.js";
import { finishTyping } from "#viewer/control/typing.js";
import { firstLevels } from "#viewer/core/rows.js";
import { retrieve, storedWork } from "#viewer/core/storage.js";
import { Work } from "#viewer/core/work.js";

const FOLDED_AT_ONCE = 2000;

/** @param {Work | null} work @param {State["storage"]} storage */
export function show(work, storage = "none") {
  if (state.work) finishTyping();
  update({ ...blankView(), work, storage });
  if (!work) return;
  const { tree, steps, heading, queue } = work;
  update({ opened: firstLevels(tree) });
  layOut();
  const last = steps[heading.done - 1];
  update({ asked: last?.from.asked ?? null });
  if (last?.to && tree.holds(last.to)) reveal(last.to);
  else if (queue.length) askNext(1);
  else moveCursor(0);
  focusOn("tree");
  prepareSearch(work);
}

/** In slices, so that neither the opening nor the first search waits for it.
 * @param {Work} work */
function prepareSearch(work) {
  setTimeout(() => work.names.catchUp(FOLDED_AT_ONCE) && prepareSearch(work));
}

/** Show the stored work that the address names, or else the latest that `fits`.
 * @param {(heading: Heading) => boolean} fits */
export async function resume(fits) {
  const headings = (await storedWork().catch(() => [])).filter(fits);
  const heading = headings.find(({ id }) => `#${id}` === location.hash) ?? headings.at(0);
  const stored = heading && (await retrieve(heading.id));
  if (stored) show(new Work(...stored), "written");
  return Boolean(stored);
}

/** @param {BeforeUnloadEvent} event */
export function warnBeforeLeaving(event) {
  if (!state.work) return;
  finishTyping();
  const { unsaved, heading } = state.work;
  // An unedited tree that the browser has kept is no reason to hold anyone up.
  if (unsaved && (heading.done || state.storage !== "written")) event.preventDefault();
}
