// The dialog that asks for a concept: a new parent, or the one to merge into.
import { selection } from "#viewer/control/browsing.js";
import {
  groupUnder,
  mergeInto,
  moveUnder,
  named,
  perform,
  selectedBranches,
} from "#viewer/control/editing.js";
import { currentTree, currentWork, focusOn, state, update } from "#viewer/control/state.js";
import { move, tidy } from "#viewer/core/edits.js";
import { alternatives } from "#viewer/core/questions.js";

const OFFERED = 50;

/** @param {Omit<Picking, "query" | "options" | "active">} question */
function ask(question) {
  update({ picking: { ...question, query: "", options: [], active: 0 } });
  offer("");
}

/** @param {string} query */
export function offer(query) {
  const { picking } = state;
  if (!picking) return;
  const tree = currentTree();
  const label = tidy(query);
  const ids = label
    ? currentWork()
        .names.search(label)
        .map(({ id }) => id)
    : [...new Set(picking.likely)];
  const allowed = ids.values().filter((id) => !picking.barred.has(id));
  /** @type {Picking["options"]} */
  const options = allowed
    .take(OFFERED)
    .map((id) => ({ id, label: tree.label(id) }))
    .toArray();
  const exists = ids.length > 0 && tree.label(ids[0]).toLowerCase() === label.toLowerCase();
  if (label && picking.create && !exists) options.push({ label });
  update({ picking: { ...picking, query, options, active: 0 } });
}

/** @param {number} [index] None cancels. */
export function pick(index) {
  const { picking } = state;
  const option = picking?.options[index ?? -1];
  if (index !== undefined && !option) return;
  update({ picking: null });
  if (option?.id) picking?.choose(option.id);
  else if (option) picking?.create?.(option.label);
  focusOn("tree");
}

/** @param {KeyboardEvent} event */
export function pressWhilePicking(event) {
  const { picking } = state;
  const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
  if (!picking || step === undefined || event.isComposing) return;
  event.preventDefault();
  if (!step) return pick(picking.active);
  const count = picking.options.length || 1;
  const active = (picking.active + step + count) % count;
  update({ picking: { ...picking, active } }, () =>
    document.getElementById(`option-${active}`)?.scrollIntoView({ block: "nearest" }),
  );
}

/** What the policy thought of, then the concepts round about. @param {Place[]} places */
function parentsFor(places) {
  const tree = currentTree();
  const barred = tree.branches(places.map(({ id }) => id));
  const shared = tree.get(places[0].id).links.map(({ parent }) => parent);
  for (const parent of shared) {
    if (places.every(({ id }) => tree.holds({ id, parent }))) barred.add(parent);
  }
  const levels = [null, ...tree.path(places[0])].reverse();
  const nearby = levels.flatMap((id) => tree.children(id).slice(0, OFFERED));
  const likely = alternatives(tree, places[0]).map(({ parent }) => parent);
  return { barred, likely: [...likely, ...nearby.map(({ id }) => id)] };
}

export function askWhereToMove() {
  const places = selectedBranches();
  ask({
    title: `Move ${named(places)} under`,
    ...parentsFor(places),
    choose: (parent) => moveUnder(places, parent),
    create: (label) => groupUnder(places, label),
  });
}

export function askForFurtherParent() {
  const places = selectedBranches();
  ask({
    title: `Also put ${named(places)} under`,
    ...parentsFor(places),
    choose: (parent) =>
      perform(`Put ${named(places)} also under ${named([{ id: parent }])}`, (tree) =>
        places.map(({ id }) => move(tree, { id, parent: null }, parent)),
      ),
  });
}

export function askWhatToMergeInto() {
  const places = selection();
  const several = places.length > 1;
  const siblings = currentTree().children(places[0].parent);
  ask({
    title: `Merge ${named(places)} into`,
    likely: (several ? places : siblings).map(({ id }) => id),
    barred: new Set(several ? [] : [places[0].id]),
    choose: (kept) => mergeInto(places, kept),
  });
}
