const NAMED_AT_MOST = 4;

/** @param {number} count */
export const number = (count) => count.toLocaleString("en");

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

/** @param {number} confidence */
export const percent = (confidence) => `${Math.round(100 * confidence)}%`;

/** "a, b, c, d, and 5 more". @param {string[]} items */
export function listed(items, most = NAMED_AT_MOST) {
  const more = items.length > most ? [`${number(items.length - most)} more`] : [];
  return new Intl.ListFormat("en-GB").format([...items.slice(0, most), ...more]);
}

/** @param {string[]} names */
export const quoted = (names) => listed(names.map((name) => `“${name}”`));
