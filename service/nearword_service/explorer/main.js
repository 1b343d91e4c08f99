// Shows the view that the address names.
//
// A view exports `name`, `label`, `title`, `intro`, `defaults(examples, params)`, `controls(facts, reload)` and
// `answer(context)`, which resolves to {summary, content}. It may export `refreshSeconds`, to be kept up to date, and
// `kept(params, fields)`, for the parameters that have no control and outlast a submit.

import { address, readAddress } from "./address.js";
import { curl, send } from "./api.js";
import { setValues } from "./controls.js";
import { byId, fill, html } from "./dom.js";
import { examplesFor } from "./examples.js";
import { failure } from "./failure.js";
import { askForKey, forgetKey, heldKey } from "./key.js";
import { count } from "./parts.js";
import * as analogy from "./views/analogy.js";
import * as drift from "./views/drift.js";
import * as model from "./views/model.js";
import * as neighbors from "./views/neighbors.js";
import * as search from "./views/search.js";
import * as word from "./views/word.js";

const VIEWS = [neighbors, analogy, word, search, drift, model];
const [form, results, picker] = ["controls", "results", "model"].map(byId);

let visit = new AbortController();
let shown = {};

/** With `quiet`, a refresh: nothing dims, and the focus and the controls stay as they are. */
async function show({ quiet = false } = {}) {
  visit.abort();
  const { signal } = (visit = new AbortController());
  const { view: name, params } = readAddress();
  const view = VIEWS.find((each) => each.name === name) ?? VIEWS[0];
  const requests = [];
  results.ariaBusy = String(!quiet);
  let outcome;
  try {
    const context = await prepare(view, params, signal, quiet);
    const ask = (request) => send(request, signal);
    // `question` is `ask` for the calls that the view's curl command repeats.
    const question = (request) => requests.push(request) && ask(request);
    outcome = await view.answer({ ...context, ask, question });
  } catch (error) {
    if (!signal.aborted && error.status === undefined) reportError(error);
    outcome = { summary: "", content: failure(error, () => show()), locked: error.status === 401 };
  }
  // An answer to an earlier question may come after the answer to this one.
  if (signal.aborted) return;
  present(outcome, requests, quiet);
  if (outcome.locked) unlock();
  else if (view.refreshSeconds && !params.paused) refreshAfter(view.refreshSeconds, signal);
}

/** Draws everything above the results, and completes the address so that it means the same to anyone. */
async function prepare(view, given, signal, quiet) {
  if (!quiet) drawHeading(view, given.model);
  const { data: served } = await send({ path: "models" }, signal);
  const reference = given.model ?? served[0].name;
  if (!quiet) drawPicker(served, reference);
  const listed = served.find(({ name }) => name === reference);
  const facts = listed ?? (await send({ path: `models/${encodeURIComponent(reference)}` }, signal));
  const params = { model: reference, ...view.defaults(await examplesFor(facts, signal), given), ...given };
  signal.throwIfAborted();
  byId("version").textContent = `${facts.name}@${facts.version} · ${count(facts.words)} × ${facts.dim}`;
  if (!quiet) {
    history.replaceState(null, "", address(view.name, params));
    if (shown.controlsFor !== reference) fill(form, view.controls(facts, show));
    shown.controlsFor = reference;
    setValues(form, params);
  }
  return { model: reference, facts, params };
}

function drawHeading(view, model) {
  if (shown.view !== view) {
    document.title = `${view.title} · Nearword`;
    byId("title").textContent = view.title;
    byId("intro").textContent = view.intro;
    for (const stale of [form, results]) stale.replaceChildren();
    byId("command").hidden = true;
    if (shown.view) byId("title").focus();
    shown = { view };
  }
  VIEWS.forEach((each, at) => {
    const link = byId("views").children[at];
    link.href = address(each.name, { model });
    link.ariaCurrent = each === view ? "page" : null;
  });
}

function drawPicker(served, reference) {
  const names = new Set([...served.map(({ name }) => name), reference]);
  fill(picker, [...names].map((name) => html("option", { value: name, selected: name === reference }, name)));
}

function present({ summary, content }, requests, quiet) {
  const next = html("div", content);
  const hadFocus = results.contains(document.activeElement);
  // Replacing what has not changed would lose a selection, and a screen reader's place.
  if (!quiet || !next.isEqualNode(results.firstChild)) results.replaceChildren(next);
  if (hadFocus && !quiet) results.focus();
  results.ariaBusy = "false";
  setText("status", summary);
  setText("curl", requests.map(curl).join("\n"));
  setText("copy", "Copy");
  byId("command").hidden = !requests.length;
  byId("forget").hidden = !heldKey();
}

function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

async function unlock() {
  if (await askForKey(heldKey() ? "The server refused that key." : "This server answers only with an API key.")) show();
}

function refreshAfter(seconds, signal) {
  setTimeout(() => {
    if (signal.aborted) return;
    if (document.hidden || byId("lock").open) refreshAfter(seconds, signal);
    else show({ quiet: true });
  }, 1000 * seconds);
}

function go(target) {
  if (target !== location.hash) history.pushState(null, "", target);
  show();
}

async function copy() {
  // There is no clipboard on plain HTTP, except on localhost. The selection can still be copied by key.
  getSelection().selectAllChildren(byId("curl"));
  try {
    await navigator.clipboard.writeText(byId("curl").textContent);
    setText("copy", "Copied");
  } catch {
    setText("copy", "Selected");
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = Object.fromEntries(new FormData(form));
  const { params } = readAddress();
  go(address(shown.view.name, { model: params.model, ...shown.view.kept?.(params, fields), ...fields }));
});
picker.addEventListener("change", () => go(address(shown.view.name, { model: picker.value })));
byId("copy").addEventListener("click", copy);
byId("forget").addEventListener("click", () => {
  forgetKey();
  byId("title").focus();
  show();
});
addEventListener("hashchange", () => show());
fill(byId("views"), VIEWS.map(({ label }) => html("a", label)));
show();
