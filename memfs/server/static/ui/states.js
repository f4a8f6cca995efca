// Loading, empty and failed, and a region that passes through them.

import { fill, h } from "../lib/dom.js";
import { prose } from "../lib/text.js";
import { carryForms, parkForms, resumeForms } from "./form.js";
import { icon } from "./icons.js";

const PATIENCE = 200; // milliseconds for which an answer is awaited before the wait is shown

export function empty(symbol, title, hint, way) {
  return h("div.state", {}, icon(symbol), h("p.state-title", {}, title), hint && h("p", {}, prose(hint)), way);
}

export function failure(error, retry) {
  return h(
    "div.state.failure",
    { role: "alert" },
    icon("warning"),
    h("p.state-title", {}, prose(error.message)),
    error.hint && h("p", {}, prose(error.hint)),
    h("button.button", { type: "button", onclick: () => retry() }, "Try again"),
  );
}

const loading = () =>
  h(
    "div.skeleton",
    { role: "status", "aria-label": "Loading" },
    [1, 2, 3, 4, 5].map(() => h("i")),
  );

/**
 * Returns `show(load, options)`, which fills `host` with what `load` resolves to. A late answer is dropped.
 * With `keep`, the old content stays during the wait, and its open forms after it. Without, what was typed in them
 * waits for a return.
 * With `ifChanged`, it also stays unless the new reads differently.
 */
export function region(host) {
  let turn = 0;
  let shown = null;
  return async function show(load, { keep = false, ifChanged = false } = {}) {
    if (ifChanged && host.hasAttribute("aria-busy")) return;
    const mine = ++turn;
    if (!keep && !ifChanged) parkForms(host);
    if (!ifChanged) host.setAttribute("aria-busy", "true");
    const timer = keep || ifChanged ? null : setTimeout(() => mine === turn && fill(host, loading()), PATIENCE);
    const loaded = h("div");
    try {
      fill(loaded, await load());
    } catch (error) {
      if (error.status === undefined) console.error(error);
      fill(
        loaded,
        failure(error, () => show(load)),
      );
    }
    clearTimeout(timer);
    if (mine !== turn) return;
    host.removeAttribute("aria-busy");
    if (ifChanged && (loaded.textContent === shown || host.querySelector("form.editor"))) return;
    shown = loaded.textContent;
    keepingFocus(host, () => {
      if (keep) carryForms(host, loaded);
      resumeForms(loaded);
      fill(host, [...loaded.childNodes]);
    });
    host.dispatchEvent(new Event("drawn", { bubbles: true }));
  };
}

/** The keyboard keeps its place when the control that it was on is drawn again, or is gone. */
function keepingFocus(host, redraw) {
  const before = document.activeElement;
  const within = host.contains(before);
  const row = [...host.querySelectorAll(".item")].findIndex((item) => item.contains(before));
  redraw();
  if (!within) return;
  if (before.isConnected) return before.focus({ preventScroll: true });
  // A settled item's place is taken by the next one. Its link gets the focus, so that a second Enter changes nothing.
  const items = host.querySelectorAll(".item");
  const same = (each) => each.textContent === before.textContent && each.dataset.opens === before.dataset.opens;
  const heir =
    row >= 0
      ? items[Math.min(row, items.length - 1)]?.querySelector("a")
      : [...host.querySelectorAll(before.tagName)].find(same);
  (heir ?? host.closest("[tabindex]"))?.focus({ preventScroll: true });
}
