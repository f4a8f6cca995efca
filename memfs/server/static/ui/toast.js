// Writes, and a word on how each went.

import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { announce } from "../lib/events.js";
import { prose } from "../lib/text.js";
import { icon } from "./icons.js";

const SHOWN_FOR = 8000;

/** Send a write and say `done`. With `undo`, offer the restore that takes it back. */
export async function write(verb, body, done, { undo = false } = {}) {
  const { revived = [] } = await post(verb, body);
  announce("changed");
  const told = [done, ...revived.map(({ text }) => `Current again: ${text}`)].join(" ");
  toast(told, undo && action("Undo", () => write("restore", { id: body.id }, "Undone.")));
}

/** A button that is busy while `act` runs, and reports its failure. */
export function action(label, act, style = "") {
  const button = h("button.button", { type: "button", class: style, onclick: press }, label);
  async function press() {
    if (button.hasAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", "true"); // `disabled` would drop the keyboard's focus
    try {
      await act();
    } catch (error) {
      if (error.status !== 401) toast(prose(`${error.message} ${error.hint ?? ""}`));
    }
    button.removeAttribute("aria-disabled");
  }
  return button;
}

function toast(message, button) {
  const dismiss = h(
    "button.tool",
    { type: "button", "aria-label": "Dismiss", onclick: () => note.remove() },
    icon("close"),
  );
  const note = h("div.toast", {}, h("span", {}, message), button, dismiss);
  const expire = () => (note.matches(":hover, :focus-within") ? setTimeout(expire, SHOWN_FOR) : note.remove());
  fill(document.getElementById("toasts"), note);
  setTimeout(expire, SHOWN_FOR);
}
