import { address } from "../address.js";
import { choice, submit, textField } from "../controls.js";
import { html, svg } from "../dom.js";
import { card, note, term } from "../parts.js";
import { respellings } from "../spelling.js";

const STEPS = [
  ["vocabulary", "In the vocabulary", "The model has this very key."],
  ["normalized", "Normalised", "A key differs only in case, accents or Unicode form."],
  ["subword", "Made from subwords", "The vector is the mean of its pieces' vectors."],
  ["unknown", "Unknown", "The model has no vector for it."],
];
const LOOKUPS = [["exact", "Exact"], ["normalized", "Normalised"], ["subword", "Subwords"]];

export const name = "word";
export const label = "Word";
export const title = "Inside a word";
export const intro = "How the model finds a vector for what you type. Try capitals, or a misspelling.";

export const defaults = ({ word }) => ({ word, lookup: "subword" });
export const controls = () => [textField("word", "Word"), submit("Look up"), choice("lookup", "Go as far as", LOOKUPS)];

export async function answer(context) {
  const { model, facts, params, question } = context;
  const body = { model, words: [params.word], lookup: params.lookup, explain: true };
  const [{ word, resolved, source, vector, ngrams }] = (await question({ path: "vectors", body })).vectors;
  const reached = STEPS.findIndex(([step]) => step === source);
  const steps = STEPS.map(([, heading, about], at) =>
    html("li", { "aria-current": at === reached && "step" }, html("strong", heading), html("span", about)),
  );
  const near = html("a", { href: address("neighbors", { model, word }) }, "See its neighbours");
  const content = [
    html("p.sentence", term(word), source === "normalized" && [" is read as ", html("strong", term(resolved))]),
    resolved === null && (await respellings(word, context)),
    html("ol.steps", { "aria-label": "How it resolved" }, steps),
    html(
      "div.columns",
      card("Subwords", pieces(ngrams, facts)),
      vector && card("Vector", profile(vector), note(`${facts.dim} numbers, of length ${length(vector)}. `, near, ".")),
    ),
  ];
  return { summary: `${word}: ${STEPS[reached][1]}.`, content };
}

const length = (vector) => Math.hypot(...vector).toFixed(2);

function pieces(ngrams, { subwords, manifest }) {
  if (!subwords) return note("This model has no subwords, so a word outside its vocabulary gets no vector.");
  if (!ngrams.length) return note("No subwords were used for this word.");
  const chips = (group) => html("ul.chips", group.map((piece) => html("li.chip.piece", term(piece))));
  if (!manifest.parts.ngrams) return [chips(ngrams), note("The tokenizer's pieces, in order.")];
  const bySize = [...Map.groupBy(ngrams, (ngram) => [...ngram].length)].sort(([a], [b]) => a - b);
  return [
    bySize.map(([size, group]) => [html("h3", `${size}-grams`), chips(group)]),
    note("< and > mark the word's ends. Words that share n-grams get similar vectors."),
  ];
}

function profile(vector) {
  const peak = Math.max(...vector.map(Math.abs)) || 1;
  const bars = vector.map((value, at) => {
    const shape = { x: at + 0.12, y: Math.min(-value / peak, 0), width: 0.76, height: Math.abs(value / peak) };
    return svg(value < 0 ? "rect.below" : "rect", shape, svg("title", `${at}: ${value}`));
  });
  const frame = { viewBox: `0 -1 ${vector.length} 2`, preserveAspectRatio: "none" };
  return svg("svg.profile", { ...frame, role: "img", "aria-label": "The vector, as a bar for each number" }, bars);
}
