// The panel beside a view. It shows whatever id the address has open.

import { fill, h } from "../lib/dom.js";
import { icon } from "../ui/icons.js";
import { region } from "../ui/states.js";
import { conversation, reveal } from "./conversation.js";
import { evidence } from "./evidence.js";
import { fact } from "./fact.js";
import { step } from "./steps.js";

const KINDS = [
  { ids: /^[fp]-/, title: "Fact", content: fact, changes: true },
  { ids: /^[nr]-/, title: "Stored output", content: step, wide: true },
  { ids: /^e-/, title: "Source", content: evidence },
  { ids: /^/, title: "Page", content: evidence },
];
const CONVERSATION = { title: "Conversation", content: conversation };

const kindOf = ({ id, as }) => (as === "conversation" ? CONVERSATION : KINDS.find(({ ids }) => ids.test(id)));

/** `readable(vault, load)` loads only from a vault that the caller still reads. */
export function createPanel(close, readable) {
  const [title, name, body] = [h("h2", { id: "panel-title" }), h("span.path"), h("div.panel-body")];
  const show = region(body);
  const load = (open) => readable(open.vault, () => kindOf(open).content(open));
  const element = h(
    "aside.panel",
    { tabindex: -1, hidden: true, "aria-labelledby": "panel-title" },
    h(
      "header",
      {},
      title,
      name,
      h("button.tool", { type: "button", "aria-label": "Close", title: "Close (Esc)", onclick: close }, icon("close")),
    ),
    body,
  );
  return {
    element,
    show(open) {
      element.hidden = !open;
      if (!open) return show(() => null);
      const kind = kindOf(open);
      element.classList.toggle("wide", Boolean(kind.wide));
      element.scrollTop = 0;
      fill(title, kind.title);
      fill(name, open.id);
      return show(load(open)).then(() => reveal(body));
    },
    refresh: (open, options) => open && kindOf(open).changes && show(load(open), options),
  };
}
