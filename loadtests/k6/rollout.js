// Everyday traffic while you promote other versions, with the same words and dimension. Fails if it saw no rollout.

import { Counter } from "k6/metrics";
import { judge, post } from "./client.js";
import { count, flawless, RATE, steady, summaryTrendStats } from "./settings.js";

export { discover as setup } from "./client.js";
export { mixed as default } from "./traffic.js";

const seconds = count("DURATION", 120);
const fromNewVersions = new Counter("answers_from_new_versions");
// What each version has answered to this virtual user.
const seen = new Map();

export const options = {
  scenarios: {
    mixed: steady(RATE, seconds),
    versions: { ...steady(10, seconds), exec: "versions" },
  },
  thresholds: {
    ...flawless("mixed"),
    "checks{scenario:versions}": ["rate==1"],
    answers_from_new_versions: ["count>0"],
  },
  summaryTrendStats,
};

function isConsistent(body) {
  const vectors = body.vectors.map((each) => each.vector).join();
  if (!seen.has(body.version)) seen.set(body.version, vectors);
  return seen.get(body.version) === vectors;
}

export function versions(model) {
  const ask = (name) => post("/v1/vectors", { model: name, words: model.words.slice(0, 4), encoding_format: "base64" });
  const pinned = ask(`${model.id}@${model.version}`);
  judge("a pinned caller keeps its version", pinned, (body) => body.version === model.version && isConsistent(body));
  const current = judge("a version always gives the same vectors", ask(model.id), isConsistent);
  fromNewVersions.add(current && current.version !== model.version ? 1 : 0);
}
