import { varied } from "../address.js";
import { choice, menu, submit, textField } from "../controls.js";
import { html } from "../dom.js";
import { count, note, notice, term } from "../parts.js";

const MODES = [["hybrid", "Hybrid"], ["dense", "Meaning"], ["lexical", "Keywords"]];
const TESTS = [["", "is"], ["gte", "at least"], ["lte", "at most"]];

export const name = "search";
export const label = "Search";
export const title = "Document search";
export const intro = "Find a collection's documents by meaning, by keywords, or by both.";

export const defaults = ({ text }, { id }) => ({ ...(id ? {} : { text }), mode: "hybrid" });

/** "More like this" lasts through a change of mode or filter, until there is text again. */
export const kept = ({ id }, { text }) => (text ? {} : { id });

export function controls({ documents, fields }) {
  if (!documents) return [];
  const filter = [
    menu("field", "Only where", [["", "(no filter)"], ...fields.map((field) => [field, field])]),
    menu("test", "Test", TESTS),
    textField("value", "Value", { required: false, kind: "plain" }),
  ];
  return [
    textField("text", "Search for", { required: false }),
    submit("Search"),
    choice("mode", "Match by", MODES),
    fields.length > 0 && html("div.filter", filter),
  ];
}

export async function answer({ model, facts, params, question }) {
  if (!facts.documents) return { summary: "This model holds no documents.", content: noDocuments(facts) };
  const { id, text, mode } = params;
  const body = { model, ...(id ? { id } : { text }), mode, where: where(params), k: 10 };
  const { results } = await question({ path: "documents/search", body });
  if (!results.length) {
    const advice = body.where ? "Loosen the filter, or try other words." : "Try other words, or match by meaning.";
    return { summary: "No document matches.", content: notice("No document matches", html("p", advice)) };
  }
  const summary = `The best ${results.length} of ${count(facts.documents)} documents`;
  const heading = html("h2", summary, id && [" like ", term(id)]);
  return { summary, content: html("section.card", heading, html("ol.matches", results.map(match))) };
}

function where({ field, test, value }) {
  if (!field || !value) return undefined;
  if (test) return { [field]: { [test]: Number.isFinite(Number(value)) ? Number(value) : value } };
  return { [field]: ["true", "false"].includes(value) ? [value, value === "true"] : value };
}

function match({ id, score, text, fields }) {
  const chips = Object.entries(fields).flatMap(([field, held]) =>
    [held].flat().filter((value) => value !== null).map((value) => {
      const shown = typeof value === "object" ? JSON.stringify(value) : String(value);
      const link = { href: varied({ field, test: null, value: shown }), title: "Show only documents with this value" };
      return html("a.chip", link, html("bdi.name", field), " ", html("bdi", shown));
    }),
  );
  const more = html("a.more", { href: varied({ id, text: null }) }, "More like this", html("span.spoken", `: ${id}`));
  return html(
    "li",
    html("span.score", html("span.spoken", "Score "), score.toFixed(3)),
    html("p.text", { dir: "auto" }, text),
    html("p.chips", html("bdi.id", id), chips, more),
  );
}

function noDocuments({ name }) {
  return notice(
    [term(name), " holds no documents"],
    html("p", "A collection is a model with documents to search. Build one from a table of texts, and serve it:"),
    html("pre", html("code", "nearword index MODEL documents.csv -o collection\nnearword serve collection")),
    note("If this server already has a collection, choose it under Model."),
  );
}
