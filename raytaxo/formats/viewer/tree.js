const ROW_HEIGHT = 30;
const OPEN_AT_FIRST = 300; // rows

/** The collapsible tree. Only the rows in sight are in the document, so its size hardly matters. */
class TreeView {
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.rows = [];
    this.box = $("tree");
    this.box.onscroll = () => this.paint();
    new ResizeObserver(() => this.paint()).observe(this.box);
    this.box.onkeydown = (event) => this.press(event);
    this.box.onclick = (event) => {
      const row = this.rows[event.target.closest(".row")?.dataset.index];
      if (!row) return;
      const twist = event.target.matches(".twist") || event.detail === 2;
      this.select(row);
      if (twist) this.activate(row);
    };
  }

  /** Start with as many levels open as make a tree that can be taken in. */
  load(model) {
    this.model = model;
    this.open = new Set();
    this.filter = null;
    let level = model.roots;
    for (let shown = level.length; level.length; ) {
      const next = level.flatMap((id) => model.below.get(id) ?? []).map((edge) => edge.child);
      shown += next.length;
      if (shown > OPEN_AT_FIRST && level.length > 1) break;
      for (const id of level) this.open.add(id);
      level = next;
    }
    this.box.scrollTop = 0;
    this.select(model.home(model.roots[0]));
  }

  /** Show only `matches`, their ancestors, and what is opened from there. */
  narrow(query, matches) {
    this.filter = null;
    if (query) {
      const trail = new Set();
      for (const id of matches) {
        for (const parent of this.model.ancestors(this.model.home(id))) {
          if (trail.has(parent)) break;
          trail.add(parent);
        }
      }
      const shown = new Set([...matches, ...trail]);
      this.filter = { query, shown, trail, open: new Set(trail) };
      this.box.scrollTop = 0;
    }
    this.layOut();
  }

  get opened() {
    return (this.filter ?? this).open;
  }

  openAll(open) {
    this.opened.clear();
    if (open) for (const id of this.model.below.keys()) this.opened.add(id);
    const top = [...this.model.ancestors(this.selected)].pop();
    this.layOut();
    if (this.rows.length) this.select(open || top === undefined ? this.selected : this.model.home(top));
    this.box.focus();
  }

  layOut() {
    const { model, filter } = this;
    const stack = [];
    const push = (places, depth, narrowed) => {
      if (narrowed) places = places.filter(({ id }) => filter.shown.has(id));
      for (let n = places.length; n--; ) stack.push({ ...places[n], depth, n, of: places.length });
    };
    push(model.roots.map((id) => ({ id })), 0, filter);
    this.rows = [];
    while (stack.length) {
      const row = stack.pop();
      row.again = row.edge !== model.home(row.id).edge;
      row.children = row.again ? [] : (model.below.get(row.id) ?? []);
      row.open = row.children.length > 0 && this.opened.has(row.id);
      this.rows.push(row);
      if (!row.open) continue;
      const places = row.children.map((edge) => ({ id: edge.child, edge }));
      push(places, row.depth + 1, filter?.trail.has(row.id));
    }
    $("rows").style.height = `${this.rows.length * ROW_HEIGHT}px`;
    this.paint();
  }

  get index() {
    const { id, edge } = this.selected ?? {};
    return this.rows.findIndex((row) => row.id === id && row.edge === edge);
  }

  /** Select a place, opening and scrolling as needed to bring it into sight. */
  select({ id, edge }) {
    this.selected = { id, edge };
    if (this.index < 0 || !edge) {
      for (const parent of this.model.ancestors(this.selected)) {
        for (const set of [this.open, this.filter?.open, this.filter?.shown]) set?.add(parent);
      }
      this.filter?.shown.add(id);
      this.layOut();
    }
    const { box } = this;
    const top = this.index * ROW_HEIGHT;
    const bottom = top + ROW_HEIGHT - box.clientHeight;
    const nearest = Math.min(top, Math.max(bottom, box.scrollTop));
    box.scrollTop = Math.abs(nearest - box.scrollTop) > 2 * ROW_HEIGHT ? (top + bottom) / 2 : nearest;
    this.paint();
    this.onSelect(this.selected);
  }

  activate(row) {
    if (row.again) return this.select(this.model.home(row.id));
    if (!this.opened.delete(row.id)) this.opened.add(row.id);
    this.layOut();
  }

  press(event) {
    const { rows, index } = this;
    const row = rows[index];
    const go = (to) => rows.length && this.select(rows[Math.max(0, Math.min(rows.length - 1, to))]);
    const page = Math.floor(this.box.clientHeight / ROW_HEIGHT);
    const action = {
      ArrowDown: () => go(index + 1),
      ArrowUp: () => go(index - 1),
      PageDown: () => go(index + page),
      PageUp: () => go(index - page),
      Home: () => go(0),
      End: () => go(rows.length),
      ArrowRight: () => (row?.open ? go(index + 1) : row && this.activate(row)),
      ArrowLeft: () =>
        row?.open ? this.activate(row) : row?.edge && this.select(this.model.home(row.edge.parent)),
      Enter: () => row && this.activate(row),
      " ": () => row && this.activate(row),
    }[event.key];
    if (!action || event.altKey || event.metaKey) return;
    event.preventDefault();
    action();
  }

  paint() {
    const first = Math.max(0, Math.floor(this.box.scrollTop / ROW_HEIGHT) - 10);
    const count = Math.ceil(this.box.clientHeight / ROW_HEIGHT) + 20;
    const selected = this.index;
    const rows = this.rows.slice(first, first + count);
    $("rows").replaceChildren(...rows.map((row, n) => this.draw(row, first + n, selected)));
    this.box.setAttribute("aria-activedescendant", $(`row-${selected}`)?.id ?? "");
  }

  draw(row, index, selected) {
    const { children } = row;
    const label = this.model.label(row.id);
    const indent = el("span", { className: "indent" });
    indent.style.width = `${20 * Math.min(row.depth, 25)}px`;
    const element = el(
      "div",
      { id: `row-${index}`, className: "row", role: "treeitem" },
      indent,
      el("span", { className: row.again ? "twist again" : "twist", ariaHidden: "true" }),
      el("bdi", { className: "label", title: label }, marked(label, this.filter?.query)),
      row.again && el("span", { className: "muted count" }, "also elsewhere"),
      children.length && el("span", { className: "muted count" }, String(children.length)),
      badge(row.edge),
    );
    element.style.top = `${index * ROW_HEIGHT}px`;
    element.dataset.index = index;
    element.ariaLevel = row.depth + 1;
    element.ariaPosInSet = row.n + 1;
    element.ariaSetSize = row.of;
    element.ariaSelected = String(index === selected);
    if (children.length) element.ariaExpanded = String(row.open);
    return element;
  }
}
