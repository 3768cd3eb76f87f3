// Dragging follows the pointer itself, since the rows of a long tree come and go as it scrolls.
import { isMarked, layOut, ROW_HEIGHT } from "#viewer/control/browsing.js";
import { moveUnder, selectedBranches } from "#viewer/control/editing.js";
import { currentTree, state, update } from "#viewer/control/state.js";

const STARTS_AFTER = 6; // pixels
const TICK_MS = 50;
const OPENS_AFTER = 14; // ticks over a closed branch

/** @param {number} x @param {number} y @param {Set<string>} barred */
function targetAt(x, y, barred) {
  const element = document.elementFromPoint(x, y);
  if (element?.closest("#drop-at-top")) return null;
  const index = element?.closest("[data-index]")?.getAttribute("data-index");
  const id = index ? state.rows[Number(index)].id : undefined;
  return id && !barred.has(id) ? id : undefined;
}

/** @param {Place} place @param {PointerEvent} down */
export function startDragging(place, down) {
  if (down.button !== 0 || down.pointerType === "touch" || state.typing) return;
  const listening = new AbortController();
  const { signal } = listening;
  let ticks = 0;

  /** @param {{x: number, y: number}} pointer */
  const follow = ({ x, y }) => {
    if (!state.dragging && Math.hypot(x - down.x, y - down.y) < STARTS_AFTER) return;
    const { places, barred } = state.dragging ?? grasp(place);
    const target = targetAt(x, y, barred);
    if (target !== state.dragging?.target) ticks = 0;
    update({ dragging: { places, barred, target, x, y } });
  };
  const timer = setInterval(() => {
    if (!state.dragging) return;
    const { target, y } = state.dragging;
    if (target !== null) scrollNearEdge(y);
    follow(state.dragging);
    if (++ticks !== OPENS_AFTER || !target) return;
    state.opened.add(target);
    layOut();
  }, TICK_MS);
  const stop = () => {
    listening.abort();
    clearInterval(timer);
    update({ dragging: null });
  };
  const drop = () => {
    const { dragging } = state;
    stop();
    if (dragging?.target !== undefined) moveUnder(dragging.places, dragging.target);
  };
  addEventListener("pointermove", follow, { signal });
  addEventListener("pointerup", drop, { signal });
  addEventListener("pointercancel", stop, { signal });
  addEventListener("keydown", stop, { signal });
}

/** @param {Place} place */
function grasp({ id, parent }) {
  const places = isMarked({ id, parent }) ? selectedBranches() : [{ id, parent }];
  return { places, barred: currentTree().branches(places.map((each) => each.id)) };
}

/** @param {number} y */
function scrollNearEdge(y) {
  const box = document.getElementById("tree");
  if (!box) return;
  const { top, bottom } = box.getBoundingClientRect();
  box.scrollBy(0, Math.min(0, y - top - ROW_HEIGHT) + Math.max(0, y - bottom + ROW_HEIGHT));
}
