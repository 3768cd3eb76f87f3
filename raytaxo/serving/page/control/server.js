// Requests. Paths are relative, so a proxy may add a prefix.
import { state, update } from "#viewer/control/state.js";

const KEY = "raytaxo-api-key";
const POLL_MS = [50, 100, 200, 400];

/** A failure whose message is for the user. */
export class Failure extends Error {}

/** A browser may allow the page no storage. @type {Pick<Storage, "getItem" | "setItem">} */
const session = (() => {
  try {
    return sessionStorage;
  } catch {
    const items = new Map();
    return { getItem: (name) => items.get(name), setItem: (name, value) => items.set(name, value) };
  }
})();

/** Requests that are refused together wait for one answer. @type {Promise<boolean> | null} */
let asking = null;

function askForKey() {
  asking ??= new Promise((resolve) => {
    /** @param {string | null} key */
    const answer = (key) => {
      if (key) session.setItem(KEY, key);
      asking = null;
      update({ keyRequest: null });
      resolve(Boolean(key));
    };
    update({ keyRequest: { refused: Boolean(session.getItem(KEY)), answer } });
  });
  return asking;
}

/**
 * `quiet` is for requests made while the user types, which must not ask for the key.
 * @param {string} path
 * @param {{method?: string, body?: object, signal?: AbortSignal, quiet?: boolean}} options
 */
export async function request(path, { body, method = body ? "POST" : "GET", signal, quiet } = {}) {
  const isFile = body instanceof Blob;
  const content = isFile ? body : JSON.stringify(body);
  for (;;) {
    const headers = new Headers({
      "Content-Type": `application/${isFile ? "octet-stream" : "json"}`,
    });
    if (session.getItem(KEY)) headers.set("Authorization", `Bearer ${session.getItem(KEY)}`);
    const reply = await fetch(path, { method, headers, body: content, signal }).catch(() => {
      throw new Failure("The server cannot be reached.");
    });
    if (reply.ok) return reply;
    if (reply.status === 401 && !quiet && (await askForKey())) continue;
    const { detail } = await reply.json().catch(() => ({}));
    throw new Failure(typeof detail === "string" ? detail : `The server answered ${reply.status}.`);
  }
}

/** @param {Parameters<typeof request>} parameters */
export async function requestJson(...parameters) {
  const json = await (await request(...parameters)).json();
  parameters[1]?.signal?.throwIfAborted();
  return json;
}

/** @param {string} route @param {Source} source @param {Record<string, string>} query
 * @param {{signal?: AbortSignal, quiet?: boolean}} options */
export function upload(route, { file, columns, sheet }, query, options) {
  const all = {
    filename: file.name,
    ...query,
    ...(columns && { columns }),
    ...(sheet && { sheet }),
  };
  return requestJson(`v1/files/${route}?${new URLSearchParams(all)}`, { body: file, ...options });
}

/**
 * Show progress while `work` runs, and its failure if it fails. Nothing can be edited meanwhile.
 * Cancel aborts the signal, and then no reply reaches `work`. The result is undefined in both cases.
 * @template T @param {string} title @param {(signal: AbortSignal) => Promise<T>} work
 */
export async function attempt(title, work) {
  if (state.job) return undefined;
  const control = new AbortController();
  const cancel = () => {
    control.abort();
    update({ job: null });
  };
  update({ job: { title, cancel } });
  try {
    const result = await work(control.signal);
    control.signal.throwIfAborted();
    update({ job: null });
    return result;
  } catch (error) {
    if (control.signal.aborted) return undefined;
    update({ job: { title, cancel, error: /** @type {Error} */ (error).message } });
    if (!(error instanceof Failure)) reportError(error);
    return undefined;
  }
}

/** Run one of the server's jobs, inside `attempt`.
 * @param {string} kind @param {object} body @param {AbortSignal} signal */
export async function runJob(kind, body, signal) {
  const language = state.forms.language || undefined;
  // Without the signal, since a job can only be stopped once its id is known.
  let job = await requestJson("v1/jobs", { body: { kind, body: { language, ...body } } });
  const path = `v1/jobs/${job.id}`;
  try {
    for (let n = 0; ["queued", "running"].includes(job.state); n++) {
      signal.throwIfAborted();
      const { state: status, done, total } = job;
      update({ job: state.job && { ...state.job, status, done, total } });
      await new Promise((resolve) => setTimeout(resolve, POLL_MS[n] ?? POLL_MS.at(-1)));
      job = await requestJson(path, { signal });
    }
    return await requestJson(`${path}/result`, { signal });
  } finally {
    // This stops the job, or frees its result. If it fails, the server does so after a while.
    request(path, { method: "DELETE", quiet: true }).catch(() => {});
  }
}

export async function learnOfAdvisor() {
  const { advisor = null } = await requestJson("v1/model").catch(() => ({}));
  update({ advisor });
}
