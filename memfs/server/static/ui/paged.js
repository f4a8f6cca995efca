// A long list, fetched a page at a time.

import { route } from "../lib/route.js";
import { action } from "./toast.js";

// How far the reader has gone, so that a list that is drawn again after a write is as long as it was.
let reached = { place: "", offset: 0 };

/** Add a page's rows to `list`, and return the button that fetches more of them, if there are more. */
export async function paged(list, page, fetchFrom, rowsOf) {
  const place = JSON.stringify({ ...route(), panel: null });
  let next = null;

  function add({ items, next_offset }) {
    const rows = items.flatMap(rowsOf);
    list.append(...rows);
    next = next_offset;
    return rows;
  }

  async function showMore() {
    reached = { place, offset: next };
    const links = add(await fetchFrom(next)).map((row) => row.querySelector("a"));
    links.find(Boolean)?.focus({ preventScroll: true });
    if (next === null) more.remove();
  }

  const more = action("Show more", showMore, "more");
  add(page);
  while (next !== null && reached.place === place && next <= reached.offset) add(await fetchFrom(next));
  return next !== null && more;
}
