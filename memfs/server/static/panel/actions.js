// Confirm, correct, retract and restore. Each is the same act as the matching edit of a page.

import { fill, h } from "../lib/dom.js";
import { prose } from "../lib/text.js";
import { action, write } from "../ui/toast.js";

const LONGEST_FACT = 2000;

export function factActions({ id, text, status, rivals }, { corrected = false } = {}) {
  const host = h("div.actions");
  if (status === "retracted" || status === "archived") {
    return fill(
      host,
      action("Restore", () => write("restore", { id }, "Restored. Agents will recall it again."), "primary"),
    );
  }
  const correct = h("button.button", { type: "button", onclick: edit }, "Correct");
  const buttons = [
    ["current", "waiting"].includes(status) && confirmations(id, rivals),
    correct,
    corrected && action("Undo correction", () => write("restore", { id }, "The earlier wording is back.")),
    action("Retract", () => write("forget", { id }, "Retracted. The evidence is kept.", { undo: true }), "danger"),
  ];

  function edit() {
    const field = fill(host, editor(id, text, cancel)).querySelector("textarea");
    field.focus();
    field.setSelectionRange(text.length, text.length);
  }

  function cancel() {
    fill(host, buttons);
    correct.focus();
  }

  return fill(host, buttons);
}

function confirmations(id, rivals) {
  const confirm = (label, done, overrule) => action(label, () => write("confirm", { id, overrule }, done));
  if (rivals.length === 0) return confirm("Confirm", "Confirmed as true today.", false);
  return [
    confirm("Replaces it", "Confirmed. The older fact is replaced.", true),
    confirm("Both are true", "Confirmed. Both stay.", false),
  ];
}

function editor(id, text, cancel) {
  const field = h(
    "textarea",
    { "aria-label": "New wording", rows: 3, required: true, maxlength: LONGEST_FACT, dir: "auto" },
    text,
  );
  const problem = h("p.problem", { role: "alert" });
  let saving = false;

  async function save(event) {
    event.preventDefault();
    if (saving) return;
    if (field.value.trim() === text) return cancel();
    saving = true;
    try {
      await write("correct", { id, text: field.value }, "Corrected, in the pages and in recall.", { undo: true });
      cancel();
    } catch (error) {
      fill(problem, prose(`${error.message} ${error.hint}`)); // beside the words, which stay
    }
    saving = false;
  }

  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "Escape") cancel();
    else if (event.key === "Enter" && event.target === field) form.requestSubmit();
    else return;
    event.preventDefault();
  }

  const form = h(
    "form.editor",
    { onsubmit: save, onkeydown },
    field,
    problem,
    h(
      "div.actions",
      {},
      h("button.button.primary", {}, "Save"),
      h("button.button", { type: "button", onclick: cancel }, "Cancel"),
    ),
  );
  return form;
}
