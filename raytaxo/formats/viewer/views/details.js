// All that is known of the concept at the cursor, and the question about it.
import { goTo, mark, searching, selection, single } from "#viewer/control/browsing.js";
import { removeSynonym } from "#viewer/control/editing.js";
import { answers, choices, separateSynonym, shownQuestion } from "#viewer/control/reviewing.js";
import { currentTree, state, update } from "#viewer/control/state.js";
import { leaveField, pressWhileDescribing, renameTo } from "#viewer/control/typing.js";
import { describeFix } from "#viewer/core/findings.js";
import { listOf, mergedNames } from "#viewer/core/questions.js";
import { highlighter } from "#viewer/core/search.js";
import { listed, percent, plural, quoted } from "#viewer/core/words.js";
import {
  CommandButton,
  Confidence,
  Highlighted,
  html,
  LinkBadge,
  once,
  Path,
  withText,
} from "#viewer/views/parts.js";

const LISTED = 30;
const ANCESTORS = 8;
/** Metadata that is drawn in a way of its own. */
const MARKS = new Set(["proposed", "same_as", "reviewed", "top_confidence"]);
const CHOSEN_BY = new Map([
  ["policy", "The policy chose this parent, and the advisor did not."],
  ["advisor", "The advisor chose this parent, and the policy did not."],
  ["both", "The policy and the advisor agree."],
]);

export function Details() {
  const place = single();
  const hint = searching() ? "Try fewer words, or press Escape to go back." : "No concept yet.";
  const none = state.marked.size ? html`<${Selection} />` : html`<p class="empty">${hint}</p>`;
  return html`<section id="details" aria-label="Selected concept">
    ${place ? html`<${About} place=${place} />` : none}
  </section>`;
}

/** @param {{id: string, to?: Place}} props */
function Jump({ id, to }) {
  const tree = currentTree();
  return html`<button class="link" onClick=${() => goTo(to ?? tree.home(id))}>${tree.label(id)}</button>`;
}

function Selection() {
  const places = selection();
  const tree = currentTree();
  return html`<h2>${plural(places.length, "concept")} selected</h2>
    <p class="muted">Move, merge or remove them together, or drag them to a new parent.</p>
    <p><${CommandButton} name="escape" showKey>Clear<//></p>
    <ul class="choices">
      ${places.slice(0, LISTED).map(
        (place) => html`<li>
          <bdi class="label">${tree.label(place.id)}</bdi><${Path} place=${place} />
          <button class="icon" aria-label="Deselect ${tree.label(place.id)}"
            onClick=${once(() => mark([place], false))}>×</button>
        </li>`,
      )}
      ${places.length > LISTED && html`<li class="muted">and ${plural(places.length - LISTED, "other")}</li>`}
    </ul>`;
}

/** @param {{place: Place}} props */
function About({ place }) {
  const tree = currentTree();
  const { concept, links, coined } = tree.get(place.id);
  const link = tree.link(place);
  const others = links.filter((other) => other !== link);
  const facts = [
    ["Id", !coined && concept.id !== concept.label && concept.id],
    ...Object.entries(concept.translations ?? {}).map(([tag, { label }]) => [tag, label]),
    ...Object.entries(concept.metadata ?? {}).filter(([key]) => !MARKS.has(key)),
  ].filter(([, value]) => value && typeof value !== "object");
  const pattern = highlighter([concept.label, link ? tree.label(link.parent) : ""]);
  return html`
    <nav class="trail" aria-label="Ancestors">
      ${tree
        .path(place)
        .slice(-ANCESTORS)
        .map((id) => html`<${Jump} id=${id} />`)}
    </nav>
    <h2><bdi>${concept.label}</bdi></h2>
    <${Claim} place=${place} />
    <${Choices} />
    <${Sentences} title="The text disagrees" items=${link?.metadata?.contradicts} pattern=${pattern} />
    <${Sentences} title="Evidence" items=${link?.evidence} pattern=${pattern} />
    ${
      others.length > 0 &&
      html`<h3>Also under</h3>
      <ul id="other-parents" class="choices">
        ${others.map(
          (other) => html`<li>
            <${Jump} id=${other.parent} to=${{ id: place.id, parent: other.parent }} />
            <${LinkBadge} link=${other} />
          </li>`,
        )}
      </ul>`
    }
    <${Wording} place=${place} concept=${concept} />
    ${
      facts.length > 0 &&
      html`<dl>${facts.map(([name, value]) => html`<dt>${name}</dt><dd>${String(value)}</dd>`)}</dl>`
    }`;
}

/** @param {{place: Place}} props */
function Claim({ place }) {
  const tree = currentTree();
  const link = tree.link(place);
  const question = shownQuestion();
  const { kind = "link", finding } = question ?? {};
  if (!question && link?.confidence == null && !link?.metadata?.reviewed) return null;
  const children = tree.children(place.id).map(({ id }) => tree.label(id));
  const { concept } = tree.get(place.id);
  const twin = concept.metadata?.same_as;
  const statement = {
    link: () =>
      html`<span>Under <${Jump} id=${place.parent} /></span><${LinkBadge} link=${link} />`,
    top: () => html`<span>No parent was found. Is it a top term?</span>
      <${Confidence} confidence=${question?.confidence} doubtful />`,
    proposal: () => html`<span>Proposed as the parent of ${listed(children) || "nothing"}.</span>`,
    merge: () => html`<span>Taken to be the same as ${quoted(mergedNames(concept))}.</span>`,
    twin: () =>
      html`<span>May be the same as ${tree.entries.has(twin) ? html`<${Jump} id=${twin} />` : `“${twin}”, which is gone`}.</span>`,
    finding: () => html`<span>${finding?.reason}</span>`,
  }[kind]();
  const note = finding ? describeFix(tree, finding) : CHOSEN_BY.get(link?.metadata?.chosen_by);
  const { yes, no } = answers();
  return html`<div id="claim" aria-live="polite">
    <p>${statement}</p>
    ${note && html`<p class="muted">${note}</p>`}
    ${
      question &&
      html`<div class="actions">
      ${yes && html`<${CommandButton} name="accept" look="primary" showKey>${yes}<//>`}
      <${CommandButton} name=${no ? "refuse" : "move"} id="otherwise" showKey>${no ?? "Move…"}<//>
      <${CommandButton} name="next" look="quiet" showKey>Skip<//>
    </div>`
    }
  </div>`;
}

function Choices() {
  const tree = currentTree();
  const all = choices();
  if (!all.length) return null;
  return html`<h3>${all[0].other ? "Other likely parents" : "Other names"}</h3>
    <ul id="choices" class="choices">
      ${all.map(
        ({ name, other, take }, n) => html`<li>
          <button onClick=${once(take)} title=${other ? "Move it under this" : "Use this name"}>
            <kbd>${n + 1}</kbd>
            <bdi class="label">${other ? tree.label(other.parent) : name}</bdi>
            ${
              other &&
              html`<${Path} place=${tree.home(other.parent)} />
              <span class="badge">${percent(other.confidence)}</span>`
            }
          </button>
        </li>`,
      )}
    </ul>`;
}

/** @param {{title: string, items: unknown, pattern: RegExp}} props */
function Sentences({ title, items, pattern }) {
  const quotations = listOf(items).map((item) => {
    const text =
      typeof item === "string" ? item : (item?.sentence ?? item?.text ?? JSON.stringify(item));
    // A document's number in a request tells the reader nothing.
    const source = [
      /\D/.test(item?.document ?? "") && item.document,
      item?.page && `page ${item.page}`,
    ];
    return html`<blockquote>
      <${Highlighted} text=${String(text)} pattern=${pattern} />
      ${source.some(Boolean) && html`<cite>${source.filter(Boolean).join(", ")}</cite>`}
    </blockquote>`;
  });
  return quotations.length > 0 && html`<h3>${title}</h3>${quotations}`;
}

/** @param {{place: Place, concept: Concept}} props */
function Wording({ place, concept }) {
  /** @param {"definition" | "synonym"} kind @param {string} stored */
  const field = (kind, stored) => ({
    id: kind,
    dir: "auto",
    value: state.typing?.kind === kind ? state.typing.text : stored,
    onInput: withText((text) => update({ typing: { kind, place, text } })),
    onKeyDown: pressWhileDescribing,
    onBlur: leaveField,
  });
  return html`
    <h3><label for="definition">Definition</label></h3>
    <textarea rows="2" placeholder="Add a definition" ...${field("definition", concept.definition ?? "")} />
    <h3><label for="synonym">Synonyms</label></h3>
    <ul id="synonyms" class="choices">
      ${concept.synonyms?.map(
        (name) => html`<li>
          <bdi class="label">${name}</bdi>
          <button class="quiet push" aria-label="Use as name: ${name}"
            onClick=${once(() => renameTo(place, name))}>Use as name</button>
          <button class="quiet" aria-label="Separate ${name}"
            onClick=${once(() => separateSynonym(place, name))}>Separate</button>
          <button class="icon" aria-label="Remove ${name}"
            onClick=${once(() => removeSynonym(place, name))}>×</button>
        </li>`,
      )}
    </ul>
    <input autocomplete="off" placeholder="Add a synonym" ...${field("synonym", "")} />`;
}
