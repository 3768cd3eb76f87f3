// Building, organizing, extending and auditing.
import { begin } from "#page/control/files.js";
import { fill, hasTerms, NO_TERMS, termsOf } from "#page/control/forms.js";
import { attempt, Failure, runJob } from "#page/control/server.js";
import { perform } from "#viewer/control/editing.js";
import { ask } from "#viewer/control/reviewing.js";
import { currentTree, currentWork, focusOn, say, state, update } from "#viewer/control/state.js";
import { adopt } from "#viewer/core/edits.js";
import { attach } from "#viewer/core/findings.js";
import { listOf } from "#viewer/core/questions.js";
import { listed, plural, quoted } from "#viewer/core/words.js";
import { BUILT, Work } from "#viewer/core/work.js";

const EXAMPLES = {
  en: {
    terms:
      "drink,coffee,espresso,latte,tea,green tea,oolong,beer,stout,lager,wine,merlot,juice,cider",
    text: "The bar serves beers such as stout and lager. Oolong is a tea that is partly oxidised.",
  },
  zh: {
    terms: "饮料,咖啡,浓缩咖啡,茶,绿茶,乌龙茶,酒,啤酒,葡萄酒,果汁,橙汁",
    text: "乌龙茶是一种茶。",
  },
};

/** @param {string} text @param {string} field @param {number} least */
function wholeNumber(text, field, least) {
  if (!text.trim()) return undefined;
  if (/^\s*\d+\s*$/.test(text) && Number(text) >= least) return Number(text);
  throw new Failure(`“${field}” must be a whole number, and at least ${least}. Or leave it empty.`);
}

/** @param {ReadTerm[]} spellings */
const definitionOf = (spellings) => spellings.find(({ definition }) => definition)?.definition;

/** @param {ReadTerm[][]} terms */
function asTerms(terms) {
  const defined = terms.filter(definitionOf).map((each) => [each[0].term, definitionOf(each)]);
  return { terms: terms.map(([{ term }]) => term), definitions: Object.fromEntries(defined) };
}

/** @param {ReadTerm[][]} terms */
function asCountedTerms(terms) {
  const counts = terms.map((each) => [
    each[0].term,
    each.reduce((sum, { count }) => sum + count, 0),
  ]);
  return { terms: terms.map(([{ term }]) => term), counts: Object.fromEntries(counts) };
}

/** Give the new concepts the spellings and definitions that the server was not sent.
 * @param {Concept[]} concepts @param {ReadTerm[][]} terms */
function restore(concepts, terms) {
  const given = new Map(terms.map((spellings) => [spellings[0].term, spellings]));
  for (const concept of concepts) {
    const { label, synonyms = [] } = concept;
    const spellings = [label, ...synonyms].flatMap((name) => given.get(name) ?? []);
    const names = new Set([label, ...synonyms, ...spellings.map(({ term }) => term)]);
    if (names.size > 1) concept.synonyms = [...names].slice(1);
    concept.definition ??= definitionOf(spellings);
  }
}

/** The names that `organize` took to be one go to review.
 * @param {Concept[]} concepts @param {Map<string, Entry>} before */
function markMerges(concepts, before = new Map()) {
  for (const concept of concepts) {
    const had = before.get(concept.id)?.concept.synonyms ?? [];
    const merged = concept.synonyms?.filter((name) => !had.includes(name)) ?? [];
    if (merged.length) concept.metadata = { ...concept.metadata, merged };
  }
}

/** The server knows a document only by its number. @param {Edge[]} edges @param {Passage[]} passages */
function citeSources(edges, passages) {
  for (const { evidence = [], metadata } of edges) {
    for (const sentence of [...evidence, ...listOf(metadata?.contradicts)]) {
      sentence.document = passages[sentence.document]?.name ?? sentence.document;
    }
  }
}

/** @param {AbortSignal} signal @returns {Promise<TaxonomyJson>} */
async function build(signal) {
  const { text, passages, root, oneRoot, size } = state.forms;
  const terms = hasTerms(state.forms.terms) ? await termsOf("terms", signal) : [];
  if (!terms.length && !text.trim() && !passages.length) {
    throw new Failure("Give some terms or some text first.");
  }
  const body = {
    ...(terms.length ? asTerms(terms) : { size: wholeNumber(size, "Terms to find", 2) }),
    text: text.trim() || undefined,
    documents: passages.length ? passages.map((passage) => passage.text) : undefined,
    root: root.trim() || undefined,
    one_root: oneRoot,
  };
  const built = await runJob("build", body, signal);
  restore(built.concepts, terms);
  citeSources(built.edges, passages);
  return built;
}

/** @param {AbortSignal} signal @returns {Promise<TaxonomyJson>} */
async function organize(signal) {
  if (!hasTerms(state.forms.terms)) throw new Failure("Give some terms first.");
  const terms = await termsOf("terms", signal);
  const depth = wholeNumber(state.forms.depth, "Levels", 1);
  const width = wholeNumber(state.forms.width, "Children of a parent", 2);
  const organized = await runJob("organize", { ...asCountedTerms(terms), depth, width }, signal);
  markMerges(organized.concepts);
  restore(organized.concepts, terms);
  return organized;
}

/** @param {TaxonomyJson | undefined} made */
function beginWith(made) {
  if (made) begin(Work.begin(made, { name: "taxonomy", format: "json", source: BUILT }));
}

export async function makeTaxonomy() {
  const building = state.forms.mode === "build";
  beginWith(await (building ? attempt("Building", build) : attempt("Organizing", organize)));
}

/** It goes straight to the server, so the form stays as it was typed. */
export async function tryExample() {
  const language = state.forms.language === "zh" ? "zh" : "en";
  const { terms, text } = EXAMPLES[language];
  const body = { terms: terms.split(","), text, language };
  beginWith(await attempt("Building", (signal) => runJob("build", body, signal)));
}

export function startEmpty() {
  beginWith({ concepts: [], edges: [], metadata: {} });
}

/** The server has no use for the file that the taxonomy came from, which may be large. */
function forServer() {
  const json = currentTree().toJSON();
  delete json.metadata.original_file;
  return json;
}

/** Go to the first question about these concepts. @param {(question: Question) => unknown} fits */
function review(fits) {
  const question = currentWork().queue.find(fits);
  if (question) ask(question);
  focusOn("tree");
}

export async function addTerms() {
  const tree = currentTree();
  const reply = await attempt("Placing the terms", async (signal) => {
    if (!hasTerms(state.forms.newTerms)) throw new Failure("Give some terms first.");
    const terms = await termsOf("newTerms", signal);
    const { propose, inner } = state.forms;
    /** @type {TaxonomyJson} */
    const result = await (propose
      ? runJob("organize", { ...asCountedTerms(terms), into: forServer() }, signal)
      : runJob("extend", { ...asTerms(terms), taxonomy: forServer(), inner }, signal));
    return { terms, result };
  });
  if (!reply) return;
  const { terms, result } = reply;
  const added = result.concepts.filter(({ id }) => !tree.entries.has(id));
  markMerges(result.concepts, tree.entries);
  restore(added, terms);
  const report = reportOn(added, terms, result);
  perform(`Added ${plural(added.length, "concept")}`, () => {
    adopt(tree, result);
    const unplaced = listOf(result.metadata.unplaced);
    // A term that fitted nowhere before is still waiting.
    if (unplaced.length)
      tree.note("unplaced", [...new Set([...listOf(tree.notes.get("unplaced")), ...unplaced])]);
    return added.slice(0, 1).map(({ id }) => tree.home(id));
  });
  update({ adding: false });
  fill({ newTerms: NO_TERMS });
  const ids = new Set(added.map(({ id }) => id));
  review(({ id }) => ids.has(id));
  say(report, added.length < terms.length);
}

/** @param {Concept[]} added @param {ReadTerm[][]} terms @param {TaxonomyJson} result */
function reportOn(added, terms, { concepts, metadata }) {
  const labels = new Map(concepts.map(({ id, label }) => [id, label]));
  const presentAs = new Map(Object.entries(metadata.present_as ?? {}));
  const placed = new Set(added.flatMap(({ label, synonyms = [] }) => [label, ...synonyms]));
  const present = terms.flatMap(([{ term }]) => {
    const known = labels.get(presentAs.get(term)) ?? term;
    return placed.has(term) ? [] : `“${term}”${known === term ? "" : ` (as “${known}”)`}`;
  });
  const unplaced = new Set(listOf(metadata.unplaced));
  const atTop = added.filter(({ id }) => unplaced.has(id)).map(({ label }) => label);
  const sentences = [
    added.length ? `Added ${quoted(added.map(({ label }) => label))}.` : "Nothing was added.",
    present.length && `Already there: ${listed(present, 8)}.`,
    atTop.length && `No parent was found for ${quoted(atTop)}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

export async function audit() {
  const reply = await attempt("Auditing", (signal) =>
    runJob("audit", { taxonomy: forServer() }, signal),
  );
  if (!reply) return;
  const count = plural(reply.findings.length, "finding");
  perform(`Audited: ${count}`, (tree) => {
    attach(tree, reply.findings);
    return [];
  });
  review(({ finding }) => finding);
  say(
    reply.findings.length
      ? `${count}. A fixes one, and D dismisses it.`
      : "The audit found nothing.",
  );
}
