// Keys that are spelled like a word which is not one.

import { varied } from "./address.js";
import { suggestions } from "./parts.js";

/** The API gives suggestions with its refusal, and an exact look-up refuses even a word that has subwords. */
export async function respellings(word, { model, ask }) {
  const request = { path: "neighbors", body: { model, word, k: 1, lookup: "exact" } };
  const refusal = await ask(request).catch((error) => error);
  return suggestions(refusal.suggestions ?? [], (other) => varied({ word: other }));
}
