// The tree. Only the rows in sight are in the document, so its size hardly matters.
import * as browsing from "#viewer/control/browsing.js";
import { pressWhileSearching } from "#viewer/control/commands.js";
import { startDragging } from "#viewer/control/dragging.js";
import { named } from "#viewer/control/editing.js";
import { currentTree, state, update } from "#viewer/control/state.js";
import { leaveField, pressWhileNaming, startTyping } from "#viewer/control/typing.js";
import { highlighter } from "#viewer/core/search.js";
import { keyOf, samePlace } from "#viewer/core/taxonomy.js";
import { number } from "#viewer/core/words.js";
import {
  CommandButton,
  Highlighted,
  html,
  LinkBadge,
  Path,
  withText,
} from "#viewer/views/parts.js";

/** @import { Row } from "#viewer/core/rows.js" */

const { ROW_HEIGHT, DRAFT } = browsing;
const BEYOND_SIGHT = 8; // rows
const INDENT = 20;
const DEEPEST_INDENT = 20;

const sizes = new ResizeObserver(([{ target }]) => {
  if (target.clientHeight) update({ height: target.clientHeight });
});

/** @param {Element | null} box */
function watchSize(box) {
  sizes.disconnect();
  if (box) sizes.observe(box);
}

export function Outline() {
  const { rows, dragging } = state;
  const searching = browsing.searching();
  const cursor = browsing.indexOf(state.cursor);
  const draft = state.typing ? rows.findIndex(({ id }) => id === DRAFT) : -1;
  const first = Math.floor(state.scrollTop / ROW_HEIGHT) - BEYOND_SIGHT;
  const length = Math.ceil(state.height / ROW_HEIGHT) + 2 * BEYOND_SIGHT;
  // The rows that hold the focus stay when they are scrolled out of sight.
  const wanted = new Set([...Array.from({ length }, (_, n) => first + n), cursor, draft]);
  const drawn = [...wanted].filter((index) => rows[index]).sort((a, b) => a - b);
  const pattern = highlighter(state.query.split(/[\s>›&]+/));
  /** @param {Event} event */
  const scrolled = ({ target }) => update({ scrollTop: /** @type {Element} */ (target).scrollTop });
  return html`<section id="outline" aria-label="Taxonomy">
    <div class="tools">
      <input
        id="search" type="search" placeholder="Search names, synonyms or a path" autocomplete="off"
        aria-label="Search" value=${state.query} onInput=${withText(browsing.find)}
        onKeyDown=${pressWhileSearching}
      />
      <span id="found" class="muted" role="status">${searching && `${number(rows.length)} found`}</span>
      <${CommandButton} name="expand" look="quiet">Expand<//>
      <${CommandButton} name="collapse" look="quiet">Collapse<//>
    </div>
    <div class="tools verbs" role="group" aria-label="Edit">
      <${CommandButton} name="add">Add<//>
      <${CommandButton} name="addChild">Add child<//>
      <${CommandButton} name="rename">Rename<//>
      <${CommandButton} name="move">Move…<//>
      <${CommandButton} name="group">New parent<//>
      <${CommandButton} name="merge">Merge…<//>
      <${CommandButton} name="top">To top<//>
      <${CommandButton} name="remove">Remove<//>
    </div>
    <div
      id="tree" role=${rows.length ? "tree" : "group"} tabindex="0" aria-label="Concepts" ref=${watchSize}
      aria-multiselectable=${rows.length ? "true" : undefined} onScroll=${scrolled}
      aria-activedescendant=${cursor < 0 ? undefined : `row-${cursor}`}
    >
      <div id="rows" role="none" style=${{ height: `${rows.length * ROW_HEIGHT}px` }}>
        ${drawn.map((index) => html`<${Line} key=${keyOf(rows[index])} ...${{ index, pattern }} />`)}
      </div>
      ${
        !rows.length &&
        html`<p class="empty">${searching ? "Nothing has that name." : "Press Enter to add a concept."}</p>`
      }
    </div>
    ${
      dragging &&
      html`<p id="drop-at-top" class=${dragging.target === null && "target"}>Drop here to make a top term</p>
      <p id="dragged" style=${{ left: `${dragging.x}px`, top: `${dragging.y}px` }}>
        ${named(dragging.places)}
      </p>`
    }
  </section>`;
}

/** @param {{index: number, pattern: RegExp}} props */
function Line({ index, pattern }) {
  const row = state.rows[index];
  const { typing, dragging } = state;
  const atCursor = samePlace(row, state.cursor);
  const marked = browsing.isMarked(row);
  const naming = row.id === DRAFT || (typing?.kind === "label" && samePlace(row, typing.place));
  const looks = { row: true, cursor: atCursor, marked, target: dragging?.target === row.id };
  const pointer = !naming && {
    onClick: (/** @type {MouseEvent} */ event) => browsing.clickRow(index, event),
    onPointerDown: (/** @type {PointerEvent} */ event) => startDragging(row, event),
    onDblClick: () => (browsing.searching() ? browsing.leaveSearch() : startTyping("label")),
  };
  /** @param {Event} event */
  const twist = (event) => {
    if (!row.children && !row.again) return;
    event.stopPropagation();
    if (event.type === "click") browsing.toggle(row);
  };
  return html`<div
    id="row-${index}" role="treeitem" data-index=${index} style=${{ top: `${index * ROW_HEIGHT}px` }}
    class=${Object.entries(looks)
      .flatMap(([look, on]) => (on ? look : []))
      .join(" ")}
    aria-level=${row.depth + 1} aria-posinset=${row.n + 1} aria-setsize=${row.of}
    aria-selected=${state.marked.size ? marked : atCursor}
    aria-expanded=${row.children ? row.open : undefined} ...${pointer}
  >
    <span class="indent" style=${{ width: `${INDENT * Math.min(row.depth, DEEPEST_INDENT)}px` }} />
    <span class=${row.again ? "twist again" : "twist"} aria-hidden="true" onClick=${twist} onDblClick=${twist} />
    ${naming && typing ? html`<${NameField} typing=${typing} />` : html`<${Summary} ...${{ row, pattern }} />`}
  </div>`;
}

/** @param {{typing: Typing}} props */
function NameField({ typing }) {
  const adding = "New concept. Tab indents, Enter adds another";
  const hint = typing.kind === "parent" ? `New parent of ${named(browsing.selection())}` : adding;
  return html`<input
    id="name" autocomplete="off" maxlength="300" aria-label="Name" value=${typing.text}
    placeholder=${typing.kind === "label" ? undefined : hint}
    onInput=${withText((text) => update({ typing: { ...typing, text } }))}
    onKeyDown=${pressWhileNaming} onBlur=${leaveField}
  />`;
}

/** @param {{row: Row, pattern: RegExp}} props */
function Summary({ row, pattern }) {
  const tree = currentTree();
  const { concept, findings } = tree.get(row.id);
  const { label, synonyms = [], metadata } = concept;
  return html`
    <bdi class="label" title=${label}><${Highlighted} text=${label} pattern=${pattern} /></bdi>
    ${row.children > 0 && html`<span class="count">${number(row.children)}</span>`}
    ${row.again && html`<span class="count">also elsewhere</span>`}
    ${
      synonyms.length > 0 &&
      html`<bdi class="synonyms"><${Highlighted} text=${synonyms.join(", ")} pattern=${pattern} /></bdi>`
    }
    ${browsing.searching() && html`<${Path} place=${row} />`}
    <span class="badges">
      ${metadata?.proposed && html`<span class="badge proposed">proposed</span>`}
      ${findings?.map(({ kind }) => html`<span class="badge middle">${kind}</span>`)}
      <${LinkBadge} link=${tree.link(row)} />
    </span>`;
}
