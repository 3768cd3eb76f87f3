/** Joins the tree, the panels and the keyboard to one model. */
class Viewer {
  constructor() {
    this.unsaved = false;
    this.mover = new Mover(this);
    this.tree = new TreeView((place) => {
      drawDetails(this, place);
      drawQueue(this, place);
    });
    $("expand").onclick = () => this.tree.openAll(true);
    $("collapse").onclick = () => this.tree.openAll(false);
    $("undo").onclick = () => this.undo();
    $("search").oninput = () => this.search();
    $("search").onkeydown = (event) => {
      if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
      event.preventDefault();
      $("tree").focus();
    };
    addEventListener("keydown", (event) => this.press(event));
    addEventListener("beforeunload", (event) => this.unsaved && event.preventDefault());
  }

  show(taxonomy) {
    this.model = new Model(taxonomy);
    $("viewer").hidden = !this.model.concepts.size;
    $("search").value = $("found").textContent = "";
    this.summarise();
    if (!this.model.concepts.size) return;
    this.tree.load(this.model);
    this.next();
    $("tree").focus();
  }

  summarise() {
    const { concepts, roots, history } = this.model;
    const parts = [
      plural(concepts.size, "term"),
      roots.length > 1 && plural(roots.length, "root"),
      history.length && plural(history.length, "change"),
    ];
    $("summary").textContent = parts.filter(Boolean).join(" · ");
    $("undo").disabled = !history.length;
  }

  search() {
    const query = $("search").value.trim();
    const matches = query ? this.model.search(query) : [];
    $("found").textContent = query && `${matches.length.toLocaleString("en")} found`;
    this.tree.narrow(query, matches);
    if (matches.length) this.tree.select(this.model.home(matches[0]));
    else if (!query) this.tree.select(this.tree.selected);
  }

  goTo(place) {
    this.tree.select(place);
    $("tree").focus({ preventScroll: true });
  }

  /** Go `step` places along the review list; from outside it, to its start. */
  next(step = 1) {
    const { queue } = this.model;
    const at = queue.indexOf(this.tree.selected.edge);
    const edge = queue[at < 0 ? 0 : (at + step + queue.length) % queue.length];
    if (edge) this.goTo({ id: edge.child, edge });
  }

  accept() {
    const place = this.tree.selected;
    const at = this.model.queue.indexOf(place.edge);
    if (at < 0) return;
    const accepted = this.model.accept(place);
    const edge = this.model.queue[at] ?? this.model.queue[0];
    this.changed(edge ? { id: edge.child, edge } : accepted, `Accepted “${this.model.label(place.id)}”.`);
  }

  move(parent) {
    const { model } = this;
    const place = this.tree.selected;
    const where = parent === undefined ? "out of" : "under";
    const label = model.label(parent ?? place.edge.parent);
    this.changed(model.move(place, parent), `Moved “${model.label(place.id)}” ${where} “${label}”.`);
  }

  undo() {
    if (this.model.history.length) this.changed(this.model.undo(), "Undone.");
  }

  changed(place, message) {
    this.unsaved = true;
    this.tree.layOut();
    this.goTo(place);
    this.summarise();
    toast(message);
  }

  press(event) {
    const typing = event.target.closest("input, textarea, select, dialog");
    if (typing || $("viewer").hidden || $("viewer").inert || event.altKey) return;
    const key = (event.ctrlKey || event.metaKey ? "ctrl+" : "") + event.key.toLowerCase();
    const place = this.tree.selected;
    const alternative = /^[1-9]$/.test(key) && this.model.alternatives(place)[key - 1];
    const action = {
      "/": () => $("search").select(),
      a: () => this.accept(),
      m: () => this.mover.open(place),
      n: () => this.next(),
      p: () => this.next(-1),
      u: () => this.undo(),
      "ctrl+z": () => this.undo(),
      escape: () => {
        $("search").value = "";
        this.search();
      },
    }[key];
    if (!action && !alternative) return;
    event.preventDefault();
    if (alternative) this.move(alternative.parent);
    else action();
  }
}
