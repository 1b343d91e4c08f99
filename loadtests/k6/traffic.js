// The mix of requests, each with what a right answer looks like.

import { judge, post } from "./client.js";

const any = (list) => list[Math.floor(Math.random() * list.length)];
const some = (model, size) => Array.from({ length: size }, () => any(model.words));
const ranked = (hits) => hits.length > 0 && hits.every((hit, at) => at === 0 || hit.score <= hits[at - 1].score);
const whole = (model, entries, size) => entries.length === size && entries.every((each) => each.vector.length === model.dim);

// Its share in twenty, a name, the route, the request and its check. Token lists suit items as well as words.
const KINDS = [
  [9, "neighbors", "/v1/neighbors", (model) => ({ word: any(model.words) }), (body) => ranked(body.neighbors)],
  [2, "3cosadd", "/v1/analogy", (model) => analogy(model, "3cosadd"), (body) => ranked(body.neighbors)],
  [1, "3cosmul", "/v1/analogy", (model) => analogy(model, "3cosmul"), (body) => ranked(body.neighbors)],
  [
    3,
    "vectors",
    "/v1/vectors",
    (model) => ({ words: [...some(model, 7), `unseen${Math.random()}`] }),
    (body, model) => whole(model, body.vectors.slice(0, -1), 7),
  ],
  [
    3,
    "documents",
    "/v1/documents/vectors",
    (model) => ({ texts: Array.from({ length: 4 }, () => some(model, 30)) }),
    (body, model) => whole(model, body.documents, 4),
  ],
  [
    1,
    "batch",
    "/v1/neighbors/batch",
    (model) => ({ words: some(model, 8) }),
    (body) => body.results.length === 8 && body.results.every((result) => ranked(result.neighbors)),
  ],
  [1, "search", "/v1/documents/search", (model) => ({ text: some(model, 8).join(" ") }), (body) => ranked(body.results)],
];
const MIX = KINDS.flatMap(([share, ...kind]) => Array(share).fill(kind));
const WITHOUT_SEARCH = MIX.filter(([name]) => name !== "search");

function analogy(model, method) {
  const [a, b, c] = some(model, 3);
  return { a, b, c, method };
}

// Sends one request of the mix, and returns a function that judges the answer, for callers that look at it first.
export function send(model) {
  const [name, path, request, isRight] = any(model.documents ? MIX : WITHOUT_SEARCH);
  const response = post(path, { model: model.name, ...request(model) });
  return { response, judged: () => judge(name, response, (body) => body.model === model.id && isRight(body, model)) };
}

export function mixed(model) {
  send(model).judged();
}
