// Asking the server, and learning from it what to ask.

import { check } from "k6";
import exec from "k6/execution";
import http from "k6/http";
import { Counter } from "k6/metrics";
import { KEY, MODEL, URL } from "./settings.js";

const answers = new Counter("answers");
// Made-up text must not raise the drift alerts of the server under test.
const headers = { "Content-Type": "application/json", "X-Nearword-Drift": "off" };
if (KEY) headers.Authorization = `Bearer ${KEY}`;

export function post(path, body) {
  return http.post(URL + path, JSON.stringify(body), { headers, timeout: "10s" });
}

// Records whether the response is a 200 that `isRight` accepts, and returns its body if so.
export function judge(name, response, isRight) {
  let body = null;
  try {
    const parsed = JSON.parse(response.body);
    if (response.status === 200 && isRight(parsed)) body = parsed;
  } catch {
    // Not JSON, or not the answer's shape. Left to throw, it would end the iteration without a failed check.
  }
  answers.add(body ? 1 : 0);
  return check(body, { [name]: Boolean }) ? body : null;
}

// The model, and up to a thousand of its keys that have vectors: those near its samples, from frequent to rare.
export function discover() {
  const served = needed(http.get(`${URL}/v1/models`, { headers })).data;
  const model = MODEL ? needed(http.get(`${URL}/v1/models/${encodeURIComponent(MODEL)}`, { headers })) : served[0];
  const name = MODEL || model.id;
  const { results } = needed(post("/v1/neighbors/batch", { model: name, words: model.samples, k: 100 }));
  const words = [...new Set(results.flatMap((result) => result.neighbors.map((each) => each.word)))];
  if (words.length < 5) exec.test.abort(`${name} has under five words with vectors. Name another in MODEL.`);
  return { name, id: model.id, version: model.version, dim: model.dim, documents: model.documents, words };
}

function needed(response) {
  if (response.status !== 200) {
    exec.test.abort(`${response.body || response.error} Check URL, MODEL and NEARWORD_API_KEY.`);
  }
  return response.json();
}
