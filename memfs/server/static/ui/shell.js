// The frame: sidebar, search, the view and the panel. It redraws only the parts whose address changed.

import { fill, h } from "../lib/dom.js";
import { adjust, linkClosing, linkTo, route } from "../lib/route.js";
import { accessTo, refreshSession } from "../lib/session.js";
import { createPanel } from "../panel/panel.js";
import { viewOf } from "../views/index.js";
import { icon } from "./icons.js";
import { press } from "./keys.js";
import { createSearchBox } from "./searchbox.js";
import { createSidebar } from "./sidebar.js";
import { empty, region } from "./states.js";

const NARROW = matchMedia("(max-width: 860px)"); // as in shell.css

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const placeOf = (at) => at && [at.view, at.name, at.params];

const notShared = (vault) =>
  empty(
    "lock",
    `The vault ${vault} is not shared with you`,
    "Its owner may have stopped sharing it.",
    h("a.link", { href: linkTo("persona", "", { vault: null }) }, "Go to your own memory"),
  );

export function createShell() {
  const [sidebar, searchBox, panel] = [
    createSidebar(() => known),
    createSearchBox(),
    createPanel(closePanel, readable),
  ];
  const [controls, content] = [h("div"), h("div.content")];
  const showContent = region(content);
  const menu = h(
    "button.tool.menu",
    {
      type: "button",
      "aria-label": "Menu",
      "aria-controls": "sidebar",
      "aria-expanded": "false",
      onclick: () => setMenu(true),
    },
    icon("menu"),
  );
  const main = h("main", { tabindex: -1 }, h("div.column", {}, controls, content));
  const middle = h("div.middle", {}, h("header.topbar", {}, menu, searchBox.element), main);
  const skip = h("button.button.skip", { type: "button", onclick: () => main.focus() }, "Skip to content");
  const scrim = h("div.scrim", { onclick: () => setMenu(false) });
  const element = h("div.shell", { ondrawn: mark }, skip, sidebar.element, scrim, middle, panel.element);
  let shown = null;
  let known = null; // resolves when the session is as new as what is being drawn
  let origin = null; // the link that opened the panel

  function readable(vault, load) {
    return async () => {
      await known;
      return accessTo(vault) ? load() : notShared(vault);
    };
  }

  function showView(at, options) {
    const load = readable(at.params.vault, () => viewOf(at).content(at));
    return showContent(load, options);
  }

  function show(at, { adjusted = false } = {}) {
    const [before, view] = [shown, viewOf(at)];
    const moved = !same(placeOf(at), placeOf(before));
    [shown, known] = [at, before && refreshSession()];
    if (!before || at.params.vault !== before.params.vault) sidebar.show(at.params.vault);
    else known.then(sidebar.listVaults);
    if (moved && !adjusted) {
      searchBox.show(at);
      fill(controls, view.controls?.(at));
      main.scrollTop = 0;
    }
    if (moved) showView(at, { keep: adjusted }).then(() => adjusted || reveal());
    if (!same(at.panel, before?.panel)) panel.show(at.panel);
    element.classList.remove("menu-open");
    arrange();
    mark();
    if (!adjusted) moveFocus(before, moved);
  }

  function moveFocus(before, moved) {
    if (document.activeElement === searchBox.input && shown.view === "search" && !shown.panel) return;
    if (shown.panel) {
      if (main.contains(document.activeElement)) origin = document.activeElement;
      if (!before?.panel) origin?.scrollIntoView({ block: "nearest" }); // the view has narrowed, and its rows have moved
      panel.element.focus();
    } else if (before) {
      if (moved) main.focus({ preventScroll: true });
      else returnFocus(before.panel);
    }
  }

  function reveal() {
    content.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  }

  function returnFocus(closed) {
    const links = [...main.querySelectorAll("[data-opens]")];
    const link = origin?.isConnected ? origin : links.find(({ dataset }) => dataset.opens === closed?.id);
    (link ?? main).focus({ preventScroll: !link });
  }

  function closePanel() {
    const closed = shown.panel;
    history.pushState(null, "", linkClosing());
    adjust({});
    returnFocus(closed);
  }

  /** What another part covers must not be reachable by keyboard. */
  function arrange() {
    const menuOpen = NARROW.matches && element.classList.contains("menu-open");
    menu.setAttribute("aria-expanded", menuOpen);
    element.classList.toggle("panel-open", Boolean(shown?.panel));
    middle.inert = skip.inert = menuOpen || (NARROW.matches && Boolean(shown?.panel));
  }

  function setMenu(open) {
    element.classList.toggle("menu-open", open);
    arrange();
    (open ? sidebar.element : menu).focus();
  }

  /** Mark where one is and what is open, and name the tab. */
  function mark() {
    const current = (link, yes, value) =>
      yes ? link.setAttribute("aria-current", value) : link.removeAttribute("aria-current");
    for (const link of element.querySelectorAll("[data-place]")) {
      current(link, [shown.view, `${shown.view}/${shown.name}`].includes(link.dataset.place), "page");
    }
    for (const link of element.querySelectorAll("[data-opens]"))
      current(link, link.dataset.opens === shown.panel?.id, "true");
    document.title = [main.querySelector("h1")?.textContent, "memfs"].filter(Boolean).join(" · ");
  }

  function refresh(options = { keep: true }) {
    const at = route();
    known = refreshSession();
    sidebar.show(at.params.vault, options);
    return Promise.all([showView(at, options), panel.refresh(at.panel, options)]);
  }

  function close() {
    if (element.classList.contains("menu-open")) setMenu(false);
    else if (shown.panel) closePanel();
  }

  // A link to the view that is showing changes no address, and should still close the menu.
  sidebar.element.addEventListener("click", ({ target }) => NARROW.matches && target.closest("a") && setMenu(false));
  NARROW.onchange = arrange;
  return { element, show, refresh, press: (event) => press(event, { main, search: searchBox.input, close }) };
}
