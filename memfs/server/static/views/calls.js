// A symbol between its callers and its callees. Each box is a link, and the lines between them are drawn by CSS.

import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { firstFew } from "../ui/few.js";
import { badge } from "../ui/parts.js";

const [FIRST, FIRST_ON_A_PHONE] = [7, 3]; // boxes on each side
const PHONE = matchMedia("(max-width: 600px)"); // where the callers stand above the symbol
const LINES = 3; // of a caller's calls
const SIDEWAYS = { ArrowLeft: -1, ArrowRight: 1 };
const ALONG = { ArrowUp: -1, ArrowDown: 1 };

// The shell gives a new screen's focus to `main`. A picture takes it from there, so that the keyboard can walk on.
document.addEventListener("drawn", ({ target }) => {
  if (document.activeElement?.matches("main")) target.querySelector(".centre")?.focus({ preventScroll: true });
});

/** For a link's click. The second of a double click would fall on whatever the first has drawn there. */
export const once = (event) => event.detail > 1 && event.preventDefault();

/** A symbol's name in full, or the path of a file. */
export const targetOf = ({ name, path }) => (name ? `${path}:${name}` : path);

export function picture({ symbol, callers, callees }, project) {
  const linkOf = (each) => linkTo("code", "", { project, at: targetOf(each) });
  const centre = h(
    "div.card.centre",
    { tabindex: 0, role: "group", "aria-label": symbol.name },
    h("h2", {}, breakable(symbol.name)),
    symbol.signature && h("span.signature", {}, breakable(symbol.signature)),
    h("a.path.link", { href: linkOf({ path: symbol.path }) }, breakable(`${symbol.path}:${symbol.line}`)),
  );
  const guesses = [...callers, ...callees].some(({ guess }) => guess);
  return h(
    "div.calls",
    {},
    h(
      "div.picture",
      { onkeydown, onclick: once },
      side("callers", counted(callers.length, "caller"), callers, linkOf),
      centre,
      side("callees", counted(callees.length, "callee"), callees, linkOf),
    ),
    h(
      "p.tally",
      {},
      guesses && "A dashed line is a guess: matched by name, or called through a base type. ",
      callers.length === 0 && "Only calls are seen, so it may still be in use. ",
      h("span.keys", {}, "The arrow keys move, and Enter follows."),
    ),
  );
}

function side(name, title, neighbours, linkOf) {
  const list = h("ul", { "aria-label": title, tabindex: -1 });
  const more = firstFew(list, neighbours, PHONE.matches ? FIRST_ON_A_PHONE : FIRST, (each) => box(each, linkOf(each)));
  return h("div.side", { class: name }, h("h2", {}, title), list, more);
}

function box({ name, path, lines, guess }, href) {
  const at = `${lines.slice(0, LINES).join(", ")}${lines.length > LINES ? ", …" : ""}`;
  return h(
    "li",
    { class: guess && "guess" },
    h(
      "a.card",
      { href, title: `${path}:${at}` },
      h("strong", {}, name ? breakable(name) : h("em", {}, "top of the file"), guess && badge("guess")),
      h("span.path", {}, `${path.split("/").at(-1)}:${at}`),
    ),
  );
}

/** A long name breaks between its parts, rather than within one. */
const breakable = (name) => name.split(/(?<=[./(]|[^_.]_)(?=\w)/).map((part, at) => [at > 0 && h("wbr"), part]);

/** Left and right cross the picture. Up and down follow its reading order, which also suits it when it is stacked. */
function onkeydown(event) {
  const { key, target, currentTarget: drawn } = event;
  if (!(key in SIDEWAYS || key in ALONG) || event.altKey || event.ctrlKey || event.metaKey) return;
  const stops = (part) => [...part.querySelectorAll(".card, button")];
  const [parts, here] = [[...drawn.children], target.closest(".card, button")];
  const part = parts[parts.findIndex((each) => each.contains(target)) + SIDEWAYS[key]];
  const next = key in ALONG ? stops(drawn)[stops(drawn).indexOf(here) + ALONG[key]] : part && (stops(part)[0] ?? part);
  next?.focus();
  event.preventDefault();
}
