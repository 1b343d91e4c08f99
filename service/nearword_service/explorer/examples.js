// A first question that the model can answer, whatever its language or its keys.

import { send } from "./api.js";

const KNOWN = [
  { word: "violin", analogy: ["man", "king", "woman"], text: "a musical instrument with strings" },
  { word: "скрипка", analogy: ["мужчина", "король", "женщина"], text: "музыкальный инструмент" },
];

const remembered = new Map();

export async function examplesFor(model, signal) {
  const pinned = `${model.name}@${model.version}`;
  if (!remembered.has(pinned)) remembered.set(pinned, await choose(pinned, model.samples, signal));
  return remembered.get(pinned);
}

async function choose(model, samples, signal) {
  const words = [...KNOWN.flatMap(({ word, analogy }) => [word, ...analogy]), ...samples];
  const request = { path: "vectors", body: { model, words, lookup: "exact" } };
  // A low limit on batches or on a word's length may refuse this, and the samples will still do.
  const { vectors } = await send(request, signal).catch((error) => {
    if (error.status !== 422) throw error;
    return { vectors: samples.map((word) => ({ word, vector: [1] })) };
  });
  const usable = new Set(vectors.filter(({ vector }) => vector?.some(Boolean)).map(({ word }) => word));
  const known = KNOWN.find(({ word, analogy }) => [word, ...analogy].every((each) => usable.has(each)));
  if (known) return known;
  // Samples run from the commonest key to the rarest. The first are particles, and the last are noise.
  const middle = Math.floor(samples.length / 2);
  const own = [...samples.slice(middle), ...samples.slice(0, middle).reverse()].filter((key) => usable.has(key));
  return { word: own[0], analogy: [0, 1, 2].map((at) => own[at % own.length]), text: own[0] };
}
