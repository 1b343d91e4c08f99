import { address } from "../address.js";
import { html } from "../dom.js";
import { card, count, figures, note, percent, row, table, term } from "../parts.js";

const QUERIES = {
  word: "Words",
  subword: "Unseen words",
  "3cosadd": "3CosAdd",
  "3cosmul": "3CosMul",
  text: "Texts",
  vector: "Vectors",
};

export const name = "model";
export const label = "Model";
export const title = "Model facts";
export const intro = "What is being served, where it came from, and what it needs.";

export const defaults = () => ({});
export const controls = () => [];

export async function answer({ model, question }) {
  const facts = await question({ path: `models/${encodeURIComponent(model)}` });
  const { settings, ...origin } = facts.manifest.origin;
  const sample = (word) => html("a.chip", { href: address("neighbors", { model, word }) }, term(word));
  const content = [
    figures([
      ["Words", count(facts.words)],
      ["Dimensions", count(facts.dim)],
      ["Documents", count(facts.documents)],
      ["On disk", size(facts.disk_bytes)],
    ]),
    html(
      "div.columns",
      card("This version", properties(contents(facts))),
      card("Origin", properties(origin), settings && [html("h3", "Settings"), settingChips(settings)]),
    ),
    html(
      "div.columns",
      card("Sample keys", html("p.chips", facts.samples.map(sample)), note("From the first key to the last.")),
      card("Index", recall(facts.recall_at_10)),
    ),
  ];
  return { summary: `${facts.name}: ${count(facts.words)} words of ${facts.dim} dimensions.`, content };
}

function contents(facts) {
  return {
    Name: facts.name,
    Version: facts.version,
    Built: new Date(1000 * facts.created).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" }),
    "Stored as": facts.dtype,
    Subwords: facts.subwords ? "yes" : "no",
    "Word counts": facts.counts,
    "Word attributes": facts.attributes,
    "Document fields": facts.fields,
    Memory: `${size(facts.shared_memory_bytes)} shared, and ${size(facts.private_memory_bytes)} a worker`,
  };
}

function properties(fields) {
  const entry = ([key, value]) => [html("dt", key.replaceAll("_", " ")), html("dd", written(value))];
  const entries = Object.entries(fields).map(entry);
  return entries.length ? html("dl.properties", entries) : note("Not recorded.");
}

function settingChips(settings) {
  const chip = ([key, value]) => html("li.chip", html("span.name", key), " ", written(value));
  return html("ul.chips", Object.entries(settings).map(chip));
}

function written(value) {
  if (Array.isArray(value)) return value.map(written).join(", ") || "none";
  if (value?.constructor !== Object) return String(value ?? "none");
  return written(Object.entries(value).map(([key, inner]) => `${key} ${written(inner)}`));
}

function recall(measured) {
  const kinds = Object.keys(QUERIES).filter((kind) => kind in measured);
  const rows = kinds.map((kind) => row(QUERIES[kind], percent(measured[kind])));
  if (!rows.length) return note("Every query scans all the words, so every answer is exact.");
  return [table(["Query", "Recall at 10"], rows), note("The share of the true ten nearest that it finds.")];
}

function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(bytes || 1) / 3), 4);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
