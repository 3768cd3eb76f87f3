// Work is kept in the browser: its start once, and then each step as it is taken.
import { openDB } from "#viewer/vendor/idb.js";

/** @import { Work } from "#viewer/core/work.js" */

/** @type {ReturnType<typeof openDB> | undefined} */
let connection;

function database() {
  connection ??= openDB("raytaxo", 1, {
    upgrade(created) {
      for (const name of ["headings", "starts", "steps", "drafts"]) created.createObjectStore(name);
    },
  });
  return connection;
}

/** @param {string} id */
const stepsOf = (id, from = 0) => IDBKeyRange.bound([id, from], [id, Infinity]);

/** Not crypto.randomUUID, which a page served over plain HTTP lacks. */
export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

/**
 * Write what has changed, all or nothing. If another tab has written this work meanwhile, ours
 * goes on as a copy under a new id, and the result is true.
 * @param {Work} work
 */
export async function store(work) {
  const writing = (await database()).transaction(["headings", "starts", "steps"], "readwrite");
  const [headings, starts, steps] = ["headings", "starts", "steps"].map((name) =>
    writing.objectStore(name),
  );
  const { heading } = work;
  const stored = await headings.get(heading.id);
  const forked = Boolean(stored) && stored.revision !== heading.revision;
  const whole = forked || !stored;
  if (forked) heading.id = randomId();
  const from = whole ? 0 : work.storedSteps;
  const { revision } = heading;
  Object.assign(heading, { revision: randomId(), updated: Date.now() });
  work.storedSteps = work.steps.length;
  try {
    await Promise.all([
      // One string is much quicker to store than many objects.
      whole && starts.put(JSON.stringify(work.start), heading.id),
      steps.delete(stepsOf(heading.id, from)),
      ...work.steps.slice(from).map((step, n) => steps.put(step, [heading.id, from + n])),
      headings.put(heading, heading.id),
      writing.done,
    ]);
  } catch (error) {
    heading.revision = revision;
    work.storedSteps = Math.min(from, work.storedSteps);
    throw error;
  }
  return forked;
}

/** @param {string} id @returns {Promise<[Heading, TaxonomyJson, Step[]] | undefined>} */
export async function retrieve(id) {
  const reading = (await database()).transaction(["headings", "starts", "steps"]);
  const [heading, start, steps] = await Promise.all([
    reading.objectStore("headings").get(id),
    reading.objectStore("starts").get(id),
    reading.objectStore("steps").getAll(stepsOf(id)),
  ]);
  return heading && [heading, JSON.parse(start), steps];
}

/** @param {string} id */
export async function forget(id) {
  const writing = (await database()).transaction(["headings", "starts", "steps"], "readwrite");
  await Promise.all([
    writing.objectStore("headings").delete(id),
    writing.objectStore("starts").delete(id),
    writing.objectStore("steps").delete(stepsOf(id)),
    writing.done,
  ]);
}

/** The latest first. @returns {Promise<Heading[]>} */
export async function storedWork() {
  const headings = await (await database()).getAll("headings");
  return headings.sort((a, b) => b.updated - a.updated);
}

/** What was typed into a form. @param {string} name @param {unknown} draft */
export async function storeDraft(name, draft) {
  await (await database()).put("drafts", [name, draft], name);
}

export async function storedDrafts() {
  return Object.fromEntries(await (await database()).getAll("drafts"));
}
