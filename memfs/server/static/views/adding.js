// A new fact, in a person's own words.

import { h } from "../lib/dom.js";
import { today } from "../lib/format.js";
import { linkOpening } from "../lib/route.js";
import { owns } from "../lib/session.js";
import { named } from "../lib/text.js";
import { buttonRow, form, formButton, labelled, wording } from "../ui/form.js";
import { dateInput } from "../ui/parts.js";
import { write } from "../ui/toast.js";

export const adding = (vault, { pinned = false } = {}) =>
  owns(vault) &&
  buttonRow(
    "adding",
    formButton("Add a fact", () => newFact(vault, pinned)),
  );

function newFact(vault, pinned) {
  const text = wording("New fact", "", { required: true, placeholder: "One statement that stands alone." });
  const since = dateInput({ max: today() });
  const project = h("input.short", { type: "text", maxlength: 1000 });
  const pin = h("input", { type: "checkbox", checked: pinned });
  const options = [labelled("True since", since), labelled("Project", project), labelled("Keep in the persona", pin)];
  return form([text, h("div.toolbar", {}, options)], "Add", (close) => {
    const given = { valid_at: since.value || null, project: project.value.trim() || null, pinned: pin.checked };
    const sent = ({ id }) => {
      close();
      location.hash = linkOpening(id, { vault });
    };
    // A repeat joins the fact that says the same, and to retract it would take that one too.
    const isNew = ({ repeats }) => repeats.length === 0;
    const done = (fact) => `${isNew(fact) ? "Added" : "Already known"}: ${named(fact.text)}`;
    const undo = (fact) => isNew(fact) && ["forget", { id: fact.id }];
    return write("remember", { text: text.value, ...given }, done, { sent, undo });
  });
}
