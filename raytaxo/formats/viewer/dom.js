const $ = (id) => document.getElementById(id);
const PAGE = JSON.parse($("page-data").textContent);

/** An element. Strings among the children become text, never markup. */
function el(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean));
  return element;
}

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const percent = (confidence) => `${Math.round(100 * confidence)}%`;
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

/** `text`, with the first place that matches one of `needles` marked. */
function marked(text, ...needles) {
  const lower = text.toLowerCase();
  const needle = needles.find((word) => word && lower.includes(word.toLowerCase()));
  if (!needle) return [text];
  const start = lower.indexOf(needle.toLowerCase());
  const end = start + needle.length;
  const rest = marked(text.slice(end), ...needles.filter((word) => word !== needle));
  const head = marked(text.slice(0, start), ...needles.filter((word) => word !== needle));
  return [...head, el("mark", {}, text.slice(start, end)), ...rest];
}

/** An edge's confidence, or what the reviewer did with it. */
function badge(edge) {
  const verdict = edge?.metadata?.reviewed;
  if (verdict) return el("span", { className: "badge done" }, `✓ ${verdict}`);
  if (edge?.confidence == null) return null;
  const doubtful = edge.confidence < PAGE.doubtfulBelow;
  const level = doubtful ? "low" : edge.confidence < 0.8 ? "middle" : "high";
  return el("span", { className: `badge ${level}` }, doubtful && "? ", percent(edge.confidence));
}

function download(blob, name) {
  const link = el("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function toast(message) {
  $("toast").textContent = message;
  clearTimeout(toast.timer);
  toast.timer = setTimeout(() => ($("toast").textContent = ""), 4000);
}
