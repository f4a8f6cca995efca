// A new key. The hub keeps only its hash, so it stands in a dialog that no redraw takes away.

import { fill, h } from "../lib/dom.js";

export function showKey({ account, key }, advice) {
  const shown = h("code.secret", { tabindex: -1, autofocus: true }, key);
  const copied = h("span.about", { role: "status" });

  async function copy() {
    getSelection().selectAllChildren(shown);
    try {
      await navigator.clipboard.writeText(key);
      fill(copied, "Copied.");
    } catch {
      fill(copied, "It is selected. Copy it with the keyboard.");
    }
  }

  // The second click of the double click that made the key may land here.
  const done = ({ detail }) => detail < 2 && dialog.close();
  const dialog = h(
    "dialog.new-key",
    { "aria-label": `New key of ${account}`, onclose, onkeydown },
    h("p.state-title", {}, `New key of ${account}`),
    h("p", {}, `It is shown only now. ${advice}`),
    shown,
    h(
      "div.actions",
      {},
      h("button.button.primary", { type: "button", onclick: copy }, "Copy"),
      h("button.button", { type: "button", onclick: done }, "Done"),
      copied,
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}

/** The button that opened it has been drawn again meanwhile. */
function onclose({ target }) {
  target.remove();
  document.querySelector("main")?.focus({ preventScroll: true });
}

/** A stray Escape would lose the key. */
function onkeydown(event) {
  if (event.key === "Escape") event.preventDefault();
}
