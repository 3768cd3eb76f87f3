// Random edits on random graphs, with fixed seeds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { differences } from "#viewer/core/differences.js";
import * as edits from "#viewer/core/edits.js";
import * as questions from "#viewer/core/questions.js";
import { outline } from "#viewer/core/rows.js";
import { Names } from "#viewer/core/search.js";
import { Refusal, Taxonomy } from "#viewer/core/taxonomy.js";
import { Work } from "#viewer/core/work.js";

const ORIGIN = { name: "test", format: "json", source: "test.json" };

function generator(seed) {
  return (bound) => {
    seed = (seed * 48271 + 11) % 2147483647;
    return (seed >> 4) % bound;
  };
}

function randomGraph(below) {
  const concepts = Array.from({ length: 14 }, (_, n) => ({
    id: `${n}`,
    label: `term ${n}`,
    ...(below(4) === 0 && { synonyms: [`alias ${n}`], metadata: { merged: [`alias ${n}`] } }),
    ...(below(6) === 0 && { metadata: { proposed: true } }),
  }));
  const edges = concepts.slice(1).flatMap(({ id }) => {
    const parents = new Set(Array.from({ length: below(3) }, () => `${below(Number(id))}`));
    return [...parents].map((parent) => ({ child: id, parent, confidence: below(100) / 100 }));
  });
  return { concepts, edges, metadata: {} };
}

function editAtRandom(work, below) {
  const { tree, queue } = work;
  const places = outline(tree, new Set(tree.entries.keys()));
  const [a, b] = [places[below(places.length || 1)], places[below(places.length || 1)]];
  const question = queue[below(queue.length || 1)];
  const name = `name ${below(30)}`;
  const choices = [
    () => edits.add(tree, name, a?.id ?? null, tree.rankAfter(b)),
    () => edits.rename(tree, a.id, name),
    () => edits.move(tree, a, b.id),
    () => edits.move(tree, a, null),
    () => edits.move(tree, { id: a.id, parent: null }, b.id),
    () => edits.group(tree, edits.outermost(tree, [a, b]), name),
    () => edits.merge(tree, a.id, b.id),
    () => edits.remove(tree, a.id),
    () => below(3) || edits.removeBranch(tree, a.id),
    () => question && questions.accept(tree, question),
    () => ["merge", "proposal"].includes(question?.kind) && questions.decline(tree, question),
  ];
  try {
    return work.perform("edit", null, () => {
      choices[a ? below(choices.length) : 0]();
      return [];
    });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return null;
  }
}

/** No cycle, no dangling or double link, and an index and a queue like freshly made ones. */
function assertSound(work) {
  const json = work.forFile();
  assert.equal(new Set(json.concepts.map(({ id }) => id)).size, work.tree.entries.size);
  assert.equal(new Set(json.edges.map((e) => `${e.child}>${e.parent}`)).size, json.edges.length);
  const reread = new Taxonomy(json);
  for (const { child, parent } of json.edges) assert.ok(!reread.lineage(parent).has(child));
  const { tree } = work;
  const rows = outline(tree, new Set(tree.entries.keys()));
  assert.equal(rows.length, json.edges.length + tree.children(null).length);
  assert.deepEqual(work.queue, questions.questionsAbout(tree));
  const found = work.names.search("name").map(({ id, parent }) => `${id}>${parent}`);
  const fresh = new Names(tree).search("name").map(({ id, parent }) => `${id}>${parent}`);
  assert.deepEqual(found.sort(), fresh.sort());
}

test("every edit leaves a sound taxonomy, and can be undone, redone and replayed", () => {
  for (let seed = 1; seed <= 60; seed++) {
    const below = generator(seed);
    const start = randomGraph(below);
    const work = Work.begin(structuredClone(start), ORIGIN);
    const states = [JSON.stringify(start)];
    for (let n = 0; n < 25; n++) {
      if (editAtRandom(work, below)) states.push(JSON.stringify(work.tree));
      assert.equal(
        JSON.stringify(work.tree),
        states.at(-1),
        `seed ${seed}: a refusal left a trace`,
      );
      assertSound(work);
    }
    const replayed = new Work(...structuredClone([work.heading, work.start, work.steps]));
    assert.equal(JSON.stringify(replayed.tree), states.at(-1), `seed ${seed}`);
    for (const state of states.toReversed().slice(1)) {
      work.undo();
      assert.equal(JSON.stringify(work.tree), state, `seed ${seed}`);
      assertSound(work);
    }
    assert.deepEqual([work.unsaved, differences(new Taxonomy(start), work.tree)], [false, []]);
    for (const state of states.slice(1)) {
      work.redo();
      assert.equal(JSON.stringify(work.tree), state, `seed ${seed}`);
    }
  }
});

test("a merge loses no name, and a removal no ancestor", () => {
  for (let seed = 1; seed <= 300; seed++) {
    const below = generator(seed);
    const start = randomGraph(below);
    const [id, other] = [`${below(14)}`, `${below(14)}`];
    const [before, merged, pruned] = [1, 2, 3].map(() => new Taxonomy(start));
    edits.merge(merged, id, other);
    const names = (tree) =>
      new Set(tree.toJSON().concepts.flatMap(({ label, synonyms = [] }) => [label, ...synonyms]));
    assert.deepEqual(names(merged), names(before));
    edits.remove(pruned, id);
    for (const each of pruned.entries.keys()) {
      assert.deepEqual(pruned.lineage(each), before.lineage(each).difference(new Set([id])));
    }
  }
});

test("a different edit after an undo is not taken for the one that was saved", () => {
  const work = Work.begin(randomGraph(generator(1)), ORIGIN);
  const add = (label) => work.perform("add", null, (tree) => [edits.add(tree, label, null)]);
  add("saved");
  work.heading.savedAt = work.heading.done;
  work.undo();
  add("unsaved");
  assert.ok(work.unsaved);
});

test("in a file, only an id that was coined follows its label", () => {
  const start = {
    concepts: ["drink", "tae", "wine"].map((id) => ({ id, label: id })),
    edges: [{ child: "wine", parent: "drink", alternatives: [{ parent: "tae", confidence: 0.1 }] }],
    metadata: {},
  };
  for (const [source, id] of Object.entries({ built: "tea", "test.json": "tae" })) {
    const work = Work.begin(start, { ...ORIGIN, source });
    edits.rename(work.tree, "tae", "tea");
    const { concepts, edges } = work.forFile();
    assert.deepEqual([concepts[1].id, edges[0].alternatives[0].parent], [id, id]);
  }
});
