// Writes, and a word on how each went.

import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { announce } from "../lib/events.js";
import { named, prose } from "../lib/text.js";
import { icon } from "./icons.js";

const SHOWN_FOR = 8000;
const SECOND_CLICK = 600; // milliseconds after a redraw in which a click is taken to be meant for what was there

/**
 * Send a write, say `done`, and resolve to the answer once the screen shows it. `sent` is called before that.
 * `done` may be a function of the answer. `undo` gives, from the answer, the verb and body that take it back.
 */
export async function write(verb, body, done, { undo, sent } = {}) {
  const answer = await post(verb, body).catch(async (error) => {
    if (error.status === 409) await announce("changed");
    throw error;
  });
  sent?.(answer);
  const back = undo?.(answer);
  const told = [
    typeof done === "function" ? done(answer) : done,
    ...(answer.revived ?? []).map(({ text }) => `Current again: ${text}`),
  ].join(" ");
  toast(told, back && action("Undo", () => write(...back, (now) => undone(body, now)), "undo"));
  await announce("changed");
  return answer;
}

function undone({ id, seen }, { facts = [] }) {
  const reworded = seen && facts.find((fact) => fact.id === id && fact.text !== seen.text);
  return reworded ? `Undone, but a later correction stands: ${named(reworded.text)}` : "Undone.";
}

/** A button that is busy while `act` runs, and reports its failure. */
export function action(label, act, style = "") {
  const button = h("button.button", { type: "button", class: style, onclick: press }, label);
  async function press() {
    if (button.hasAttribute("aria-disabled")) return;
    button.setAttribute("aria-disabled", "true"); // `disabled` would drop the keyboard's focus
    await shielded(button, act).catch((error) => error.status === 401 || toast(error.told ?? error.message));
    button.removeAttribute("aria-disabled");
  }
  return button;
}

/** Cover a button's place while `act` runs and a moment longer, since another row's button may move there. */
export async function shielded(button, act) {
  const { left, top, width, height } = button.getBoundingClientRect();
  const shield = h("div.shield", { onmousedown: (event) => event.preventDefault() });
  for (const [name, pixels] of Object.entries({ left, top, width, height })) shield.style[name] = `${pixels}px`;
  document.body.append(shield);
  try {
    return await act();
  } finally {
    setTimeout(() => shield.remove(), SECOND_CLICK);
  }
}

function toast(message, button) {
  const dismiss = h(
    "button.tool",
    { type: "button", "aria-label": "Dismiss", onclick: () => note.remove() },
    icon("close"),
  );
  const note = h("div.toast", {}, h("span", {}, prose(message)), button, dismiss);
  const expire = () => (note.matches(":hover, :focus-within") ? setTimeout(expire, SHOWN_FOR) : note.remove());
  fill(document.getElementById("toasts"), note);
  setTimeout(expire, SHOWN_FOR);
}
