// For a vault's owner: how its writer stands and what it did lately; and, in told.js, what agents were told.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, counted, day, number } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { owns, session } from "../lib/session.js";
import { prose } from "../lib/text.js";
import { firstFew } from "../ui/few.js";
import { badge, heading, meta, meter, opener, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { moment, muted, told, toldControls } from "./told.js";

const FIRST = 6; // lines of each list
const TABS = new Map([
  ["", ["Its work", work]],
  ["told", ["What agents were told", told]],
  ["muted", ["Muted", muted]],
]);

// A hub's settings and command line are its operator's.
const choosing = () =>
  session.me.hub ? "The hub's operator can choose one." : "Choose one with `memfs write --use claude`.";

const tabOf = ({ show }) => (TABS.has(show) ? show : "");

export const writer = {
  controls({ params }) {
    if (!owns(params.vault)) return null;
    const tab = ([show, [label]]) =>
      h("a", { href: linkTo("writer", "", { show }), "aria-current": show === tabOf(params) && "page" }, label);
    return [
      heading("Writer", "What a model has made of your conversations, and what memory told your agents unasked."),
      h("nav.tabs", { "aria-label": "Writer" }, [...TABS].map(tab)),
      tabOf(params) === "told" && toldControls(params),
    ];
  },

  content({ params }) {
    if (!owns(params.vault))
      return empty("lock", `Only ${params.vault} sees this`, "No share covers a vault's writer.");
    return TABS.get(tabOf(params))[1](params);
  },
};

async function work() {
  const { status, problem, paused_until: paused, changes, rejections, dropped } = await get("writer");
  const reasons = Object.entries(dropped);
  const hasWorked = status.tokens_month + status.unchecked + changes.length + rejections.length + reasons.length > 0;
  if (status.name === "off" && !hasWorked && !problem) {
    const unread = status.unread > 0 ? ` It would have ${counted(status.unread, "conversation")} to read.` : "";
    return empty(
      "writer",
      "No writer is chosen",
      `Rules make the pages, and a model makes better ones. ${choosing()}${unread}`,
    );
  }
  return [
    problem && h("p.notice", {}, prose(capital(problem))),
    paused && h("p.notice", {}, `Background work is paused until ${moment(paused)}.`),
    h("div.standing", {}, waiting(status), spent(status)),
    section("Changed last", lines(changes, "It has written nothing yet.")),
    section("Rejected by the check", lines(rejections, "The check has rejected nothing.")),
    reasons.length > 0 && section("Dropped before the check", h("ul", {}, reasons.map(droppedFor))),
  ];
}

const figures = (pairs) =>
  h(
    "dl.figures",
    {},
    pairs.map(([count, label]) => h("div", {}, h("dt", {}, label), h("dd", {}, number(count)))),
  );

function waiting({ name, unread, unchecked, unarranged, wiki }) {
  const waits = [
    [unread, "Conversation", "to read"],
    [unchecked, "Line", "to check"],
    [unarranged, "Fact", "to arrange"],
    [wiki, "Wiki job", "to do"],
  ].filter(([count]) => count > 0);
  if (waits.length === 0) return section("Waiting", h("p.tally", {}, "Nothing waits."));
  const next = {
    off: `No writer is chosen. ${choosing()}`,
    agent: "An agent takes these jobs with `memfs write --next`.",
  };
  return section(
    "Waiting",
    figures(waits.map(([count, noun, verb]) => [count, `${noun}${count === 1 ? "" : "s"} ${verb}`])),
    h("p.tally", {}, prose(next[name] ?? "`memfs write` does these now.")),
  );
}

function spent({ name, tokens_today: today, tokens_month: month, daily_tokens: cap }) {
  const capped = !["off", "agent"].includes(name);
  return section(
    `Spent on this machine${capped ? `, through ${name}` : ""}`,
    figures([
      [today, "Tokens today"],
      [month, "This month"],
    ]),
    capped &&
      h(
        "p.tally",
        {},
        meter(cap && today / cap, today >= cap ? "warn" : ""),
        `Background work stops at ${number(cap)} a day.`,
      ),
  );
}

function lines(items, none) {
  const list = h("ul");
  return items.length > 0 ? [list, firstFew(list, items, FIRST, line)] : h("p.tally", {}, none);
}

/** A rejected line is nowhere else, so it is shown whole, and opens the words that it cited. */
function line({ id, time, text, status, note }) {
  const ended = ["superseded", "retracted"].includes(status);
  const said = h(ended ? "s" : "span", { dir: "auto", class: status !== "rejected" && "text" }, prose(text));
  const state = !["current", "rejected"].includes(status) && badge(status);
  return h("li", {}, opener("story", id, {}, said, meta(note, day(time), state)));
}

const droppedFor = ([reason, count]) =>
  h("li.row", {}, h("span.text", {}, capital(reason)), h("span.aside", {}, counted(count, "line")));
