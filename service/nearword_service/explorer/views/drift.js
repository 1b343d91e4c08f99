import { toggle } from "../controls.js";
import { html } from "../dom.js";
import { askForKey, heldKey } from "../key.js";
import { bar, card, count, figures, note, percent, row, table, term } from "../parts.js";

const VERDICTS = {
  ok: ["Steady", "Callers' text is like the model's baseline."],
  drifting: ["Drifting", "Callers' text has moved from the baseline. If new words are the cause, retrain."],
  insufficient_data: ["Too little text yet", "A verdict takes 4,000 tokens of running text: documents or searches."],
  no_baseline: ["No baseline", "Nothing to compare with. Import or train this model with --reference-text to set one."],
};

export const name = "drift";
export const label = "Drift";
export const title = "Live drift";
export const intro =
  "The text that this replica was sent in the past hour, against the model's baseline. Browsing here does not count.";
export const refreshSeconds = 3;

export const defaults = () => ({});

export function controls(facts, reload) {
  const onclick = async () => (await askForKey("The admin key adds the terms that callers sent.")) && reload();
  return [toggle("paused", "Pause updates"), html("button", { type: "button", onclick }, "Enter the admin key")];
}

export async function answer({ model, question }) {
  const request = { path: `drift?${new URLSearchParams({ model })}` };
  const report = await question(request);
  if (report.top_unknown) request.keyVariable = "NEARWORD_ADMIN_KEY";
  const [verdict, advice] = VERDICTS[report.status];
  const usual = report.baseline_oov_rate === null ? "" : ` The baseline's is ${percent(report.baseline_oov_rate)}.`;
  const content = [
    html("div.verdict", { "data-status": report.status }, html("h2", verdict), html("p", advice)),
    figures([
      ["Tokens of running text", count(report.tokens)],
      ["Single-word look-ups", count(report.lookups)],
      ["Look-ups out of vocabulary", shown(report.lookup_oov_rate, percent)],
    ]),
    html(
      "div.columns",
      signal(report, "oov_rate", "Out of vocabulary", percent, `The share of tokens that are not keys.${usual}`),
      signal(report, "frequency_shift", "Frequency shift", decimal, "How far the commonest words' shares have moved."),
    ),
    report.top_unknown
      ? terms(report)
      : note(`Callers' terms need the admin key${heldKey() ? ", which yours is not" : ""}.`),
  ];
  return { summary: `${verdict}. ${advice}`, content };
}

const decimal = (value) => value.toFixed(3);
const shown = (value, format) => (value === null ? "–" : format(value));

function signal(report, key, heading, format, about) {
  const [value, limit, over] = [report[key], report.limits?.[key], report.over_limit.includes(key)];
  const reading = html("p.reading", shown(value, format), over && [" ", html("span.tag", "over the limit")]);
  // The limit is marked at the middle of the gauge.
  const gauge = limit && html(over ? "p.gauge.over" : "p.gauge", bar(value / limit / 2), `Limit ${format(limit)}`);
  return card(heading, reading, gauge, note(about));
}

function terms({ top_unknown, top_unknown_lookups, rising }) {
  const list = (heading, entries, headings) => {
    const rows = entries.map((each) => row(term(each.term), ...[each.count, each.expected ?? []].flat().map(count)));
    return card(heading, rows.length ? table(["Term", ...headings], rows) : note("None so far."));
  };
  return html(
    "div.columns",
    list("Unknown in text", top_unknown, ["At least"]),
    list("Unknown in look-ups", top_unknown_lookups, ["At least"]),
    list("Rising", rising, ["Seen", "Expected"]),
  );
}
