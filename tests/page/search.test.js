import assert from "node:assert/strict";
import { test } from "node:test";
import { Names } from "#viewer/core/search.js";
import { Taxonomy } from "#viewer/core/taxonomy.js";

const PATHS = `Apparel & Accessories > Clothing > Shirts & Tops
Apparel & Accessories > Clothing > Baby Tops
Apparel & Accessories > Other
Kitchen > Knives > Other
Kitchen > Crème Brûlée Torches
Electronics > Mice & Trackballs
Electronics > Battery
Electronics > Laptops
Electronics > TV/Video > Men's Watches
Software > C++
Software > C
Software > 🐍
饮料 > 乌龙茶`.split("\n");

const ids = new Set(
  PATHS.flatMap((path) => path.split(" > ").map((_, n, all) => all.slice(0, n + 1).join(" > "))),
);
const tree = new Taxonomy({
  concepts: [...ids].map((id) => ({
    id: `#${id}`,
    label: id.split(" > ").at(-1),
    synonyms: id.endsWith("Laptops") ? ["notebook computers"] : [],
  })),
  edges: [...ids]
    .filter((id) => id.includes(" > "))
    .map((id) => ({ child: `#${id}`, parent: `#${id.slice(0, id.lastIndexOf(" > "))}` })),
  metadata: {},
});
const names = new Names(tree);
const search = (query) => names.search(query).map(({ id }) => id);

for (const [query, label] of Object.entries({
  "shirts and tops": "Shirts & Tops",
  "shirt & top": "Shirts & Tops",
  "tops shirts": "Shirts & Tops",
  "shrits and tops": "Shirts & Tops",
  "Apparel & Accessories > Clothing > Shirts & Tops": "Shirts & Tops",
  "212 - Apparel and Accessories>Clothing>Shirts & Tops\t": "Shirts & Tops",
  "/apparel/clothing/baby tops/": "Baby Tops",
  knife: "Knives",
  mouse: "Mice & Trackballs",
  batteries: "Battery",
  battry: "Battery",
  batterry: "Battery",
  "creme brulee": "Crème Brûlée Torches",
  "notebook computer": "Laptops",
  "tv/video": "TV/Video",
  "mens watch": "Men's Watches",
  "c++": "C++",
  c: "C",
  "🐍": "🐍",
  龙茶: "乌龙茶",
  "#Kitchen > Knives": "Knives",
})) {
  test(`“${query}” finds ${label} first`, () => {
    assert.equal(tree.label(search(query)[0]), label);
  });
}

test("a path tells concepts with one name apart", () => {
  assert.equal(search("other").length, 2);
  assert.deepEqual(search("knives > other"), ["#Kitchen > Knives > Other"]);
});

test("whole words come before parts of words, and nonsense finds nothing", () => {
  assert.equal(tree.label(search("tops").at(-1)), "Laptops");
  for (const query of ["zzzz", "(.*)", ">", "kitchen > zzzz"]) assert.deepEqual(search(query), []);
});
