const LIST_LENGTH = 50;

const heading = (text) => el("h3", {}, text);

/** What is known of the selected term and of its edge. */
function drawDetails(viewer, place) {
  const { model } = viewer;
  const { edge } = place;
  const concept = model.concepts.get(place.id);
  const link = (id, to = model.home(id)) =>
    el("button", { className: "link", onclick: () => viewer.goTo(to) }, model.label(id));
  const trail = [...model.ancestors(place)].slice(0, 8).reverse();
  const facts = [
    ["Id", concept.id !== concept.label && concept.id],
    ["Synonyms", concept.synonyms?.join(", ")],
    ...Object.entries(concept.translations ?? {}).map(([tag, { label }]) => [tag, label]),
    ...Object.entries(concept.metadata ?? {}).filter(([, value]) => typeof value !== "object"),
  ].filter(([, value]) => value);
  const otherParents = (model.above.get(place.id) ?? []).filter((other) => other !== edge);
  const alternatives = model.alternatives(place).map(({ parent, confidence }, n) =>
    el(
      "li",
      {},
      el("kbd", {}, String(n + 1)),
      link(parent),
      el("span", { className: "badge" }, percent(confidence)),
      el(
        "button",
        { ariaLabel: `Move under ${model.label(parent)}`, onclick: () => viewer.move(parent) },
        "Move here",
      ),
    ),
  );
  const evidence = (edge?.evidence ?? []).map(({ sentence, text, document: source, ...rest }) =>
    el(
      "blockquote",
      {},
      marked(String(sentence ?? text ?? JSON.stringify(rest)), concept.label, model.label(edge.parent)),
      /\D/.test(source ?? "") && el("cite", { className: "muted" }, String(source)),
    ),
  );
  const parts = [
    el("nav", { className: "trail muted", ariaLabel: "Ancestors" }, trail.map((id) => link(id))),
    el("h2", {}, concept.label),
    concept.definition && el("p", {}, concept.definition),
    facts.length &&
      el("dl", {}, facts.flatMap(([name, value]) => [el("dt", {}, name), el("dd", {}, String(value))])),
    el(
      "div",
      { className: "claim" },
      el("span", {}, edge ? ["is a kind of ", link(edge.parent)] : "is at the top"),
      badge(edge),
      el(
        "span",
        { className: "actions" },
        model.queue.includes(edge) &&
          el("button", { id: "accept", className: "primary", onclick: () => viewer.accept() }, "Accept"),
        el("button", { id: "move", onclick: () => viewer.mover.open(place) }, "Move…"),
      ),
    ),
    otherParents.length && [
      heading("Also under"),
      el("ul", {}, otherParents.map((e) => el("li", {}, link(e.parent, { id: place.id, edge: e }), badge(e)))),
    ],
    alternatives.length && [heading("Alternatives"), el("ul", { id: "alternatives" }, alternatives)],
    evidence.length && [heading("Evidence"), ...evidence],
  ];
  $("details").replaceChildren(...parts.flat().filter(Boolean));
}

/** The predicted edges that nobody has looked at, least certain first. */
function drawQueue(viewer, place) {
  const { model } = viewer;
  const { queue } = model;
  $("review").hidden = !model.edges.some((edge) => edge.confidence != null);
  const doubtful = queue.filter((edge) => edge.confidence < PAGE.doubtfulBelow).length;
  $("review-count").textContent = queue.length
    ? `${plural(queue.length, "link")}, ${doubtful.toLocaleString("en")} doubtful`
    : "nothing left";
  const start = LIST_LENGTH * Math.floor(Math.max(0, queue.indexOf(place.edge)) / LIST_LENGTH);
  const goTo = (edge) => () => viewer.goTo({ id: edge.child, edge });
  const items = queue.slice(start, start + LIST_LENGTH).map((edge) =>
    el(
      "button",
      { onclick: goTo(edge), ariaCurrent: String(edge === place.edge) },
      el("bdi", { className: "label" }, model.label(edge.child)),
      el("span", { className: "label muted" }, `under ${model.label(edge.parent)}`),
      badge(edge),
    ),
  );
  const turn = (edge, text) => edge && el("button", { className: "muted", onclick: goTo(edge) }, text);
  const all = [turn(queue[start - 1], "Less certain…"), ...items, turn(queue[start + LIST_LENGTH], "More…")];
  $("queue").replaceChildren(...all.filter(Boolean).map((item) => el("li", {}, item)));
  const current = $("queue").querySelector("[aria-current=true]");
  if (current) $("queue").scrollTop = current.offsetTop - $("queue").clientHeight / 2;
}

/** The dialog that asks for a new parent. It offers none that would make a cycle. */
class Mover {
  constructor(viewer) {
    this.viewer = viewer;
    $("mover-search").oninput = () => this.search();
    $("mover-cancel").onclick = () => $("mover").close();
    $("mover-top").onclick = () => this.choose(undefined);
    $("mover-search").onkeydown = (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
      if (step === undefined || event.isComposing) return;
      event.preventDefault();
      if (!this.options.length) return;
      if (!step) return this.choose(this.options[this.active]);
      this.highlight((this.active + step + this.options.length) % this.options.length);
    };
  }

  open(place) {
    this.place = place;
    $("mover-title").textContent = `Move “${this.viewer.model.label(place.id)}” under`;
    $("mover-top").hidden = !place.edge;
    $("mover-search").value = "";
    $("mover").showModal();
    this.search();
  }

  search() {
    const { model } = this.viewer;
    const query = $("mover-search").value.trim();
    const likely = model.alternatives(this.place).map((other) => other.parent);
    const ids = query ? model.search(query) : [...new Set([...likely, ...model.concepts.keys()])];
    this.options = ids.filter(model.allowedParents(this.place)).slice(0, LIST_LENGTH);
    const items = this.options.map((id, n) => {
      const parent = model.home(id).edge?.parent;
      return el(
        "li",
        { id: `option-${n}`, role: "option", onclick: () => this.choose(id) },
        el("bdi", { className: "label" }, marked(model.label(id), query)),
        parent !== undefined && el("span", { className: "label muted" }, `under ${model.label(parent)}`),
      );
    });
    const none = el("li", { className: "muted" }, "No such term, outside this one's own branch.");
    $("mover-options").replaceChildren(...(items.length ? items : [none]));
    this.highlight(0);
  }

  highlight(active) {
    this.active = active;
    this.options.forEach((_, n) => ($(`option-${n}`).ariaSelected = String(n === active)));
    $("mover-search").setAttribute("aria-activedescendant", $(`option-${active}`)?.id ?? "");
    $(`option-${active}`)?.scrollIntoView({ block: "nearest" });
  }

  choose(parent) {
    $("mover").close();
    this.viewer.move(parent);
  }
}
