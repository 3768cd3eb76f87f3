/** @import { Taxonomy } from "#viewer/core/taxonomy.js" */

const PATH_SEPARATOR = /[>›»→/\\|]/;
const SLIPS_FROM = 4; // letters; in a shorter word, one slip makes another word
const MOST_WORDS = 12;
const PLURALS = [
  ["child", "children"],
  ["person", "people"],
  ["ouse", "ice"],
  ["oot", "eet"],
  ["ooth", "eeth"],
  ["oose", "eese"],
  ["man", "men"],
  ["fe", "ves"],
  ["f", "ves"],
  ["y", "ies"],
  ["is", "es"],
  ["us", "i"],
  ["um", "a"],
  ["", "es"],
  ["", "s"],
];

/** The words of a text between spaces, without case, accents, punctuation or "and".
 * @param {string} text */
function fold(text) {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f'’]/g, "");
  const spaced = ` ${plain.toLowerCase()} `.replace(/[^\p{L}\p{M}\p{N}+#]+/gu, " ");
  return spaced.replace(/(?<=\S) and (?=\S)/g, " ");
}

/** A concept's names, folded, a line each and the label first. @param {Concept} concept */
function namesOf(concept) {
  const wordings = [concept, ...Object.values(concept.translations ?? {})];
  const names = wordings.flatMap(({ label, synonyms = [] }) => [label ?? "", ...synonyms]);
  return names.map(fold).join("\n");
}

/** @param {string} text */
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** A pattern for a word in the singular or plural. @param {string} word */
function numbers(word) {
  const forms = new Set([word]);
  for (const [from, to] of PLURALS.flatMap((pair) => [pair, pair.toReversed()])) {
    const form = word.slice(0, word.length - from.length) + to;
    if (word.endsWith(from) && form.length > 2) forms.add(form);
  }
  return `(?:${[...forms].map(literal).join("|")})`;
}

/** The same, or with one letter wrong, missing, extra or swapped. @param {string} word */
function slips(word) {
  const letters = [...word].map(literal);
  if (letters.length < SLIPS_FROM) return numbers(word);
  const forms = letters.flatMap((letter, n) => [
    letters.toSpliced(n, 1, "\\S?"),
    letters.toSpliced(n, 0, "\\S"),
    letters.toSpliced(n, 2, letters[n + 1] ?? "", letter),
  ]);
  return `(?:${numbers(word)}|(?<= )(?:${forms.map((form) => form.join("")).join("|")})(?:e?s)?)`;
}

/** @param {string} query */
const wordsOf = (query) => fold(query).split(" ").filter(Boolean);

/** Tests of folded names, from the closest kind of match to the loosest.
 * @param {string[]} words @param {(word: string) => string} spell */
function closeness(words, spell) {
  const patterns = words.map(spell);
  const whole = `^ ${patterns.join(" ")} `;
  const anywhere = words.map((word, n) => `(?=.*(?:${literal(word)}| ${patterns[n]}(?= )))`);
  return [
    new RegExp(`^ ${words.map(literal).join(" ")} (?:\n|$)`),
    new RegExp(`${whole}(?:\n|$)`),
    new RegExp(`${whole}$`, "m"),
    new RegExp(`^${patterns.map((pattern) => `(?=.* ${pattern} )`).join("")}`),
    new RegExp(`^ ${patterns.join(" ")}`),
    new RegExp(`^${patterns.map((pattern) => `(?=.* ${pattern})`).join("")}`, "m"),
    new RegExp(`^${anywhere.join("")}`, "m"),
  ];
}

/** Every concept's names, in one array that a search runs through. */
export class Names {
  /** Empty where a concept was removed. @type {string[]} */
  #names = [];
  /** @type {Place[]} */
  #homes = [];
  /** @type {Map<string, number>} */
  #slots = new Map();
  /** @type {Set<string>} */
  #stale;
  #tree;

  /** @param {Taxonomy} tree */
  constructor(tree) {
    this.#tree = tree;
    this.#stale = new Set(tree.entries.keys());
  }

  /** @param {string} id */
  invalidate(id) {
    this.#stale.add(id);
  }

  /** Read up to `most` of the concepts that have changed. The result is true if more are left. */
  catchUp(most = Infinity) {
    for (const id of this.#stale.values().take(most)) {
      const slot = this.#slots.get(id) ?? this.#names.length;
      const entry = this.#tree.entries.get(id);
      this.#slots.set(id, slot);
      this.#names[slot] = entry ? namesOf(entry.concept) : "";
      this.#homes[slot] = { id, parent: entry?.links[0]?.parent ?? null };
      this.#stale.delete(id);
    }
    return this.#stale.size > 0;
  }

  /** The concepts that match a name, an id or a path, best first. Slips count only if nothing
   * else does. @param {string} text */
  search(text) {
    this.catchUp();
    const query = text.trim();
    const byId = this.#tree.entries.has(query) ? [this.#tree.home(query)] : [];
    for (const spell of [numbers, slips]) {
      const named = byId.concat(this.#named(query, spell).filter(({ id }) => id !== query));
      const found = named.length ? named : this.#alongPath(query, spell);
      if (found.length) return found;
    }
    return [];
  }

  /** @param {string} query @param {(word: string) => string} spell */
  #named(query, spell) {
    const words = wordsOf(query).slice(0, MOST_WORDS);
    // Signs alone, such as an emoji, can only be looked for as they are.
    if (!words.length) {
      return this.#homes.filter(({ id }) =>
        this.#tree.entries.get(id)?.concept.label.includes(query),
      );
    }
    const tests = closeness(words, spell);
    const sieve = new RegExp(spell(words.toSorted((a, b) => b.length - a.length)[0]));
    /** @type {Place[][]} */
    const ranks = tests.map(() => []);
    this.#names.forEach((names, slot) => {
      if (sieve.test(names))
        ranks[tests.findIndex((test) => test.test(names))]?.push(this.#homes[slot]);
    });
    return ranks.reduce((all, places) => all.concat(places));
  }

  /** The concepts called as a path ends, under the most of its other parts.
   * @param {string} query @param {(word: string) => string} spell */
  #alongPath(query, spell) {
    // Names hold "/" more often than ">", so a path with the one is not split at the other.
    const parts = query.split(/[>›]/.test(query) ? /[>›]/ : PATH_SEPARATOR).filter((p) => p.trim());
    if (!PATH_SEPARATOR.test(query) || !parts.length) return [];
    const places = this.#named(parts.splice(-1)[0].trim(), spell);
    // A line copied from a file may start with an id.
    const above = parts.map((part) => wordsOf(part.replace(/^\s*\d+\s*[-:]/, "")));
    const tests = above.map((words) => new RegExp(` ${words.map(spell).join(" ")}`));
    const scores = places.map((place) => {
      const names = this.#tree.path(place).map((id) => this.#names[this.#slots.get(id) ?? 0]);
      return tests.filter((test) => names.some((name) => test.test(name))).length;
    });
    const best = scores.reduce((a, b) => Math.max(a, b), 0);
    return places.filter((_, n) => scores[n] === best);
  }
}

/** A pattern, with one group, for the places in a text to highlight. @param {string[]} phrases */
export function highlighter(phrases) {
  const longestFirst = phrases.filter(Boolean).toSorted((a, b) => b.length - a.length);
  return new RegExp(`(${longestFirst.map(literal).join("|") || "(?!)"})`, "i");
}
