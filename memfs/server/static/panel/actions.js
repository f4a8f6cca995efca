// What a person can do to a fact. Each is the same act as the matching edit of a page.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day, today } from "../lib/format.js";
import { named, prose } from "../lib/text.js";
import { buttonRow, form, formButton, labelled, wording } from "../ui/form.js";
import { dateInput } from "../ui/parts.js";
import { action, write } from "../ui/toast.js";

export function factActions(fact, { corrected = false } = {}) {
  const { id, status, kind } = fact;
  if (status === "retracted" || status === "archived") {
    return buttonRow(
      id,
      action("Restore", () => act("restore", fact, "Restored"), "primary"),
    );
  }
  const dated = kind !== "summary";
  return buttonRow(
    id,
    dated && (status === "superseded" ? stillTrue(fact) : confirmations(fact)),
    formButton("Correct", () => correction(fact)),
    corrected && action("Undo correction", () => act("restore", fact, "Took back")),
    dated && status === "current" && formButton("It changed", () => change(fact)),
    action("Retract", () => act("forget", fact, "Retracted"), "danger"),
  );
}

/** For a fact that memfs replaced by itself. */
export function replacementActions(fact) {
  const accept = () => dismiss([fact], `No longer true: ${named(fact.text)}`);
  return buttonRow(fact.id, action("Confirm the change", accept), stillTrue(fact));
}

export const dismiss = (facts, done) =>
  write("dismiss", { ids: facts.map(({ id }) => id) }, done, { undo: undoing(facts[0]) });

/** The server refuses it unless the fact is still as the screen showed it. */
function act(verb, fact, done, more = {}, sent = null) {
  const { id, text, status } = fact;
  const told = `${done}: ${named(more.text ?? text)}`;
  return write(verb, { id, seen: { text, status }, ...more }, told, { undo: undoing(fact), sent });
}

const undoing = (before) => (answer) => {
  const { act: id } = answer.facts?.[0] ?? answer;
  return id && id !== before.act && ["restore", { id }];
};

const stillTrue = (fact) => action("Still true", () => act("confirm", fact, "Current again"));

function confirmations(fact) {
  const confirm = (label, done, overrule) => action(label, () => act("confirm", fact, done, { overrule }));
  if (fact.rivals.length === 0) return confirm("Confirm", "Confirmed", false);
  if (fact.rivals.length > 1)
    return [formButton("Replaces…", () => choice(fact)), confirm("All are true", "Confirmed", false)];
  return [
    confirm("Replaces it", "Replaced the older fact with", fact.rivals),
    confirm("Both are true", "Confirmed", false),
  ];
}

/** A form about a fact. If that has changed meanwhile, the form says how, and sending it again goes ahead. */
function factForm(shown, fields, label, send) {
  let fact = shown;
  return form(fields, label, async (close) => {
    try {
      await send(fact, close);
    } catch (error) {
      if (error.status === 409) {
        fact = await get(["facts", fact.id]);
        error.told = `${error.message} Nothing was saved. Press ${label} again to go ahead.`;
      }
      throw error;
    }
  });
}

function correction(shown) {
  const field = wording("New wording", shown.text, { required: true });
  return factForm(shown, field, "Save", (fact, close) =>
    field.value.trim() === fact.text ? close() : act("correct", fact, "Corrected", { text: field.value }, close),
  );
}

async function change(shown) {
  const later =
    shown.touched_by && (await get(["around", shown.touched_by], { before: 0, after: 0 }).catch(() => null));
  const field = wording("What holds now", "", { placeholder: "What holds now? Leave this empty if it only ended." });
  const date = dateInput({ value: later ? later.turn.time.slice(0, 10) : today(), max: today(), required: true });
  const fields = [field, h("div.toolbar", {}, labelled("Changed on", date))];
  return factForm(shown, fields, "Save", (fact, close) => {
    // The start of today may lie before the fact's own beginning.
    const given = { to: field.value.trim() || null, on: date.value === today() ? null : date.value };
    return act("change", fact, `True until ${day(date.value)}`, given, close);
  });
}

async function choice(shown) {
  const rivals = await Promise.all(shown.rivals.map((id) => get(["facts", id]).catch(() => ({ id, text: id }))));
  const boxes = rivals.map(({ id }) => h("input", { type: "checkbox", value: id }));
  const options = rivals.map(({ text }, at) => labelled(prose(text), boxes[at]));
  const fields = h("div.options", { role: "group", "aria-label": "The facts that it replaces" }, options);
  return factForm(shown, fields, "Replace", (fact, close) => {
    const overrule = boxes.filter((box) => box.checked).map((box) => box.value);
    if (overrule.length === 0) throw new Error("Tick the facts that it replaces.");
    return act("confirm", fact, "Replaced the chosen facts with", { overrule }, close);
  });
}
