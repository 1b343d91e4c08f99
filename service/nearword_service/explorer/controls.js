// Form controls. A control's name is its parameter in the address.

import { html } from "./dom.js";

export function textField(name, label, { required = true, kind = "lead" } = {}) {
  const input = html("input", { name, required, dir: "auto", autocapitalize: "none", spellcheck: "false" });
  return html(`label.field.${kind}`, html("span", label), input);
}

/** `options` are pairs of a value and its label. */
export function menu(name, label, options) {
  const select = html("select", { name }, options.map(([value, text]) => html("option", { value }, text)));
  return html("label.field", html("span", label), select);
}

export function choice(name, label, options) {
  const radio = ([value, text]) => html("label", html("input", { type: "radio", name, value, onchange }), text);
  return html("fieldset.field", html("legend", label), html("div.choice", options.map(radio)));
}

export function toggle(name, label) {
  return html("label.toggle", html("input", { type: "checkbox", name, value: "1", onchange }), label);
}

export const submit = (label) => html("button.primary", label);

export function setValues(form, params) {
  for (const control of form.querySelectorAll("[name]")) {
    const value = params[control.name] ?? "";
    if (["radio", "checkbox"].includes(control.type)) control.checked = control.value === value;
    else control.value = value;
  }
}

const onchange = (event) => event.target.form.requestSubmit();
