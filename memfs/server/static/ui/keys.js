// The keyboard: `/` searches, u undoes, Escape closes the topmost thing, and j and k walk the view's rows.

const ROWS = ".content a[data-opens], .content a.card";

export function press(event, { main, search, close }) {
  if (event.defaultPrevented || event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const { key, target } = event;
  const typing = target.matches?.("input, textarea, select");
  if (key === "Escape") {
    if (target.type === "search" && target.value && target !== search) return; // the browser clears a filter
    if (target === search) main.focus({ preventScroll: true });
    else close();
  } else if (key === "/" && !typing) {
    if (search.closest("[inert]")) close();
    search.focus();
    search.select();
  } else if (key === "u" && !typing) {
    document.querySelector(".toast .undo")?.click();
  } else if ((key === "j" && !typing) || (key === "ArrowDown" && (target === search || target.matches?.(ROWS)))) {
    walk(main, 1);
  } else if ((key === "k" && !typing) || (key === "ArrowUp" && target.matches?.(ROWS))) {
    walk(main, -1);
  } else {
    return;
  }
  event.preventDefault();
}

function walk(main, by) {
  const rows = [...main.querySelectorAll(ROWS)].filter((row) => row.checkVisibility());
  const focused = rows.indexOf(document.activeElement);
  const at = focused >= 0 ? focused : rows.findIndex((row) => row.hasAttribute("aria-current"));
  rows[Math.max(at + by, 0)]?.focus();
}
