// What is left to review, least certain first.
import { ask, isAsked, position } from "#viewer/control/reviewing.js";
import { currentWork, state } from "#viewer/control/state.js";
import { DOUBTFUL_BELOW, placeIn } from "#viewer/core/questions.js";
import { number, percent } from "#viewer/core/words.js";
import { Confidence, html } from "#viewer/views/parts.js";

const PAGE = 50;

/** @param {Element | null} button */
const keepInSight = (button) => button?.scrollIntoView({ block: "nearest" });

/** No doubt is no promise, so then it tells how low the confidence goes.
 * @param {Question[]} queue */
function tally(queue) {
  const [from, to] = [0, DOUBTFUL_BELOW].map((order) =>
    placeIn(queue, { order, rank: -1, id: "" }),
  );
  const doubtful = to - from;
  const lowest = queue.find(({ kind }) => kind === "link")?.confidence;
  if (doubtful) return `${number(queue.length)} left, ${number(doubtful)} doubtful`;
  return `${number(queue.length)} left${lowest === undefined ? "" : `, from ${percent(lowest)}`}`;
}

export function Queue() {
  const { queue } = currentWork();
  if (!queue.length && !state.asked) return null;
  const start = PAGE * Math.floor(Math.min(position(), queue.length - 1) / PAGE);
  /** @param {Question | undefined} question @param {string} text */
  const turn = (question, text) =>
    question &&
    html`<li><button class="muted" onClick=${() => ask(question)}>${text}</button></li>`;
  return html`<section id="review" aria-labelledby="review-title">
    <h2 id="review-title">To review <span id="review-count" class="muted">${tally(queue)}</span></h2>
    ${!queue.length && html`<p class="empty">✓ Nothing is left to review.</p>`}
    <ol id="queue">
      ${turn(queue[start - 1], "Earlier…")}
      ${queue.slice(start, start + PAGE).map((question) => html`<${Item} question=${question} />`)}
      ${turn(queue[start + PAGE], "More…")}
    </ol>
  </section>`;
}

/** @param {{question: Question}} props */
function Item({ question }) {
  const { tree, queue } = currentWork();
  const { id, parent, kind, finding, confidence, doubtful } = question;
  const current = isAsked(question);
  const about = {
    link: parent !== null && `under ${tree.label(parent)}`,
    top: "no parent found",
    proposal: "proposed parent",
    merge: "merged names",
    twin: "may be a duplicate",
    finding: finding?.kind,
  }[kind];
  // N and P walk the list, so Tab stops in it only once.
  const stop = question === queue[Math.min(position(), queue.length - 1)];
  return html`<li>
    <button
      aria-current=${current} tabindex=${stop ? 0 : -1} ref=${current ? keepInSight : null}
      onClick=${() => ask(question)}
    >
      <span class="two-lines">
        <bdi class="label">${tree.label(id)}</bdi><span class="label muted">${about}</span>
      </span>
      ${!finding && html`<${Confidence} ...${{ confidence, doubtful }} />`}
    </button>
  </li>`;
}
