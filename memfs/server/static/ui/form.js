// A form that opens in place of its buttons. It lives through a redraw, so that nothing typed is lost.

import { fill, h } from "../lib/dom.js";
import { listen } from "../lib/events.js";
import { prose } from "../lib/text.js";
import { shielded } from "./toast.js";

const LONGEST_FACT = 2000;

/** A row of buttons. An open form moves to the row of the same `key` when the screen is drawn again. */
export const buttonRow = (key, ...buttons) => h("div.actions", { "data-keeps": key }, buttons);

/** `build` resolves to the form. */
export function formButton(label, build) {
  async function onclick() {
    const form = await build();
    if (button.parentElement.querySelector("form")) return;
    form.dataset.opener = label;
    button.parentElement.append(form);
    const field = form.elements[0];
    field.focus();
    if (field.type === "textarea") field.setSelectionRange(field.value.length, field.value.length);
  }
  const button = h("button.button", { type: "button", onclick }, label);
  return button;
}

/** `send(close)` makes the write. Its failure is shown beside the fields, which stay. */
export function form(fields, label, send) {
  const problem = h("p.problem", { role: "alert" });
  const submit = h("button.button.primary", {}, label);
  let sending = false;

  function close() {
    const row = element.parentElement;
    element.remove();
    if (row?.hasAttribute("data-stray")) row.remove();
    [...(row?.children ?? [])].find((button) => button.textContent === element.dataset.opener)?.focus();
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (sending) return;
    sending = true;
    await shielded(submit, () => send(close)).catch((error) => fill(problem, prose(error.told ?? error.message)));
    sending = false;
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.target.type === "textarea") element.requestSubmit();
    else return;
    event.preventDefault();
  }

  const cancel = h("button.button", { type: "button", onclick: close }, "Cancel");
  const element = h("form.editor", { onsubmit, onkeydown }, fields, problem, h("div.actions", {}, submit, cancel));
  return element;
}

export const wording = (label, text, more) =>
  h("textarea", { "aria-label": label, rows: 3, maxlength: LONGEST_FACT, dir: "auto", ...more }, text);

export const labelled = (label, input) =>
  input.type === "checkbox" ? h("label.check", {}, input, h("span", {}, label)) : h("label.field", {}, label, input);

/** Forms in which something was typed, by the key of their row, until that row is drawn again. */
const parked = new Map();
listen("refused", () => parked.clear()); // someone else may sign in next

export function parkForms(old) {
  for (const open of old.querySelectorAll("[data-keeps] > form")) {
    const typed = [...open.querySelectorAll("textarea")].some((field) => field.value !== field.defaultValue);
    if (typed) parked.set(open.parentElement.dataset.keeps, open);
  }
}

export function resumeForms(fresh) {
  for (const row of fresh.querySelectorAll("[data-keeps]")) {
    const open = parked.get(row.dataset.keeps);
    if (parked.delete(row.dataset.keeps) && !row.querySelector("form")) row.append(open);
  }
}

/** Move the forms that are open in `old` to their rows in `fresh`. One whose row has gone stands at the top. */
export function carryForms(old, fresh) {
  const rows = new Map([...fresh.querySelectorAll("[data-keeps]")].map((row) => [row.dataset.keeps, row]));
  for (const open of old.querySelectorAll("[data-keeps] > form")) {
    const key = open.parentElement.dataset.keeps;
    if (rows.has(key)) rows.get(key).append(open);
    else fresh.prepend(h("div.actions", { "data-keeps": key, "data-stray": true }, open));
  }
}
