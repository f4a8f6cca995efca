// A list that is at hand whole, of which only the start is shown until one asks.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { route } from "../lib/route.js";

// The lists that were opened here, so that one that is drawn again after a write stays open.
let opened = { place: "", keys: new Set() };

/** Put the first rows in `list`, and return the button that adds the rest, if there are more. */
export function firstFew(list, items, few, row) {
  const place = JSON.stringify({ ...route(), panel: null });
  if (opened.place !== place) opened = { place, keys: new Set() };
  const key = JSON.stringify(items[0]);
  const shown = items.length <= few + 1 || opened.keys.has(key) ? items.length : few;
  list.append(...items.slice(0, shown).map(row));

  function onclick({ currentTarget }) {
    const rest = items.slice(shown).map(row);
    opened.keys.add(key);
    list.append(...rest);
    currentTarget.remove();
    rest[0].querySelector("a")?.focus();
  }

  const label = `Show ${number(items.length - shown)} more`;
  return shown < items.length && h("button.plain.rest", { type: "button", onclick }, label);
}
