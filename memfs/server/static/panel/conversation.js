// A conversation, opened at one of its turns. The server does the finding, so nothing is fetched whole.

import { get } from "../lib/api.js";
import { debounced, fill, h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { anyOf, marked, plain, prose } from "../lib/text.js";
import { icon } from "../ui/icons.js";
import { meta, opener } from "../ui/parts.js";
import { region } from "../ui/states.js";
import { action } from "../ui/toast.js";
import { turnRows } from "./turns.js";

const TURNS = 40; // on each side, and with each press of Earlier or Later
const MOST_FOUND = 1000; // as the server has it
const MATCHING_LINES = 5;

/** `mark` is a search's query, or the id of a fact whose quoted words are to be marked. */
export async function conversation({ id, vault, mark = "" }) {
  const byFact = /^f-[0-9a-z]{12}$/.test(mark);
  const fact = byFact ? await get(["facts", mark], { vault }).catch(() => null) : null;
  const ask = (at, more) =>
    get(["around", at], { vault, before: TURNS, after: TURNS, query: byFact ? "" : mark, ...more });
  const host = h("div");
  const show = region(host);
  const finder = createFinder(
    (grep) => ask(focus, { grep, query: "", before: 0, after: 0 }),
    (at = focus) => show(async () => stretch(await ask(at)), { keep: true }).then(() => reveal(host)),
  );
  let focus = id;

  /** What is typed in the find field comes before the fact's quotes and the query's words. */
  function wanted({ marks }) {
    const words = finder.words() ?? fact?.spans.map(({ quote }) => plain(quote));
    return { words: words ?? marks, pattern: anyOf(words ?? marks, { whole: !words }) };
  }

  async function stretch(found) {
    const { before, turn, after } = found;
    const { words, pattern } = wanted(found);
    const turns = [...before, turn, ...after];
    const below = await Promise.all([matchingLines(turn, words, pattern, vault), drawnFrom(turn, vault)]);
    const list = h("ol.turns", { tabindex: -1 }, turnRows(turns, { vault, pattern, focus: turn.id, below }));
    focus = turn.id;
    return [
      found.more_before && further("Earlier", "before", turns[0], list),
      list,
      found.more_after && further("Later", "after", turns.at(-1), list),
    ];
  }

  function further(label, side, start, list) {
    let edge = start;
    async function extend() {
      const found = await ask(edge.id, { before: 0, after: 0, [side]: TURNS });
      const [anchor, rows] = [list.firstChild, turnRows(found[side], { vault, ...wanted(found) })];
      const height = anchor.getBoundingClientRect().top;
      list[side === "before" ? "prepend" : "append"](...rows);
      edge = found[side].at(side === "before" ? 0 : -1);
      if (!found[`more_${side}`]) {
        list.focus({ preventScroll: true });
        button.remove();
      }
      list.closest(".panel").scrollTop += anchor.getBoundingClientRect().top - height;
    }
    const button = action(label, extend, "more");
    return button;
  }

  const first = await ask(id);
  const hasSteps = [...first.before, first.turn, ...first.after].some(({ node_id }) => node_id);
  const canvas = hasSteps && h("a.link", { href: linkTo("tasks", first.session, { vault }) }, "Its canvas");
  fill(host, await stretch(first));
  finder.resume();
  return [
    h("div.finder", {}, h("h3", { dir: "auto" }, first.title), meta(first.project, canvas), finder.element),
    host,
  ];
}

/** Bring the marked words of the turn in focus into view, or else its start. */
export function reveal(within) {
  const place = within.querySelector(".focus .match") ?? within.querySelector(".focus [data-reveal]");
  place?.scrollIntoView({ block: "center" });
}

function createFinder(find, go) {
  const input = h("input.grow", {
    type: "search",
    "aria-label": "Find in the conversation",
    placeholder: "Find (a|b for either)",
    maxlength: 1000,
    oninput: debounced(() => search()),
    onkeydown: (event) => event.key === "Enter" && !event.isComposing && step(event.shiftKey ? -1 : 1),
  });
  const tally = h("span.tally", { role: "status" });
  let [found, at] = [[], 0];

  async function search(start = 0) {
    const typed = input.value;
    const answer = typed ? await find(typed).catch((error) => ({ error })) : {};
    if (typed !== input.value || !input.isConnected) return;
    [found, at] = [answer.found ?? [], 0];
    fill(tally, answer.error?.message ?? (typed && "No match"));
    history.replaceState(null, "");
    if (found.length > 0) step(start);
    else go();
  }

  /** Back returns to the match at which one left. */
  function resume() {
    if (!history.state?.typed) return;
    input.value = history.state.typed;
    search(history.state.at);
  }

  function step(by) {
    if (found.length === 0) return;
    at = (at + by + found.length) % found.length;
    fill(tally, `${number(at + 1)} of ${number(found.length)}${found.length === MOST_FOUND ? "+" : ""}`);
    history.replaceState({ typed: input.value, at }, "");
    go(found[at]);
  }

  const button = (label, symbol, by) =>
    h("button.tool", { type: "button", "aria-label": label, title: label, onclick: () => step(by) }, icon(symbol));
  return {
    element: h("div.toolbar", {}, input, tally, button("Previous match", "up", -1), button("Next match", "down", 1)),
    resume,
    words: () => (input.value ? input.value.split("|") : null),
  };
}

/** Of a large output only the two ends are in the conversation, and the match may stand between them. */
async function matchingLines({ size, node_id, text }, words, pattern, vault) {
  if (!size || !pattern || pattern.test(text)) return null;
  const grep = words.join("|").slice(0, 1000);
  const { items } = await get(["read", node_id], { vault, grep, limit: MATCHING_LINES }).catch(() => ({ items: [] }));
  return items.map((line) => h("p.words.match", {}, `${line.number}: `, marked(plain(line.text), pattern)));
}

async function drawnFrom({ id }, vault) {
  const { children, path, line, notes } = await get(["trace", id], { vault, up: true });
  const facts = children.filter(({ layer }) => layer === "fact");
  const row = (fact) => h("li", {}, opener("link", fact.id, { vault }, prose(fact.text)));
  return [
    notes.map((note) => h("p.remark", {}, note)),
    facts.length > 0 && h("div.drawn", {}, h("h4", {}, "Facts drawn from it"), h("ul", {}, facts.map(row))),
    path && h("p.path", {}, `${path}:${line}`),
  ];
}
