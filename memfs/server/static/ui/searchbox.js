// The search field above every view. It searches as one types.

import { debounced, h } from "../lib/dom.js";
import { adjust, linkTo, route } from "../lib/route.js";
import { icon } from "./icons.js";

export function createSearchBox() {
  const soon = debounced(search, 250);
  const input = h("input", {
    type: "search",
    "aria-label": "Search memory",
    placeholder: "Search memory",
    maxlength: 2000,
    autocomplete: "off",
    "aria-keyshortcuts": "/",
    oninput: soon,
  });

  function search() {
    soon.cancel();
    const q = input.value.trim();
    if (route().view === "search") adjust({ q });
    else if (q) location.hash = linkTo("search", "", { q });
  }

  function submit(event) {
    event.preventDefault();
    search();
  }

  const element = h(
    "form.searchbox",
    { role: "search", onsubmit: submit },
    icon("search"),
    input,
    h("kbd", { "aria-hidden": "true" }, "/"),
  );
  return {
    element,
    input,
    show({ view, params }) {
      if (view === "search" && document.activeElement === input && input.value) return;
      soon.cancel();
      input.value = view === "search" ? (params.q ?? "") : "";
    },
  };
}
