// What waits for a person's word: all that inbox.md lists, and the facts that may be out of date.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { announce } from "../lib/events.js";
import { counted, day, number, percent } from "../lib/format.js";
import { owns } from "../lib/session.js";
import { prose } from "../lib/text.js";
import { dismiss, factActions, replacementActions } from "../panel/actions.js";
import { heading, meta, meter, opener, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { action } from "../ui/toast.js";

// A decided fact leaves its list and the next one moves up, so the lists need no paging.
const AT_ONCE = 12;
const MOST_DISMISSED = 1000;
const LISTS = {
  waiting: ["Waiting for your word", held],
  uncertain: ["Uncertain", question],
  replaced: ["Replaced", replacement],
  doubts: ["May be out of date", doubt],
  new: ["Newly learned", (fact, vault) => item(fact, vault, said(fact)), seenAll],
};

export const review = {
  async content({ params: { vault } }) {
    const [lists, status] = await Promise.all([get("review", { vault, limit: AT_ONCE }), get("status", { vault })]);
    const filled = Object.keys(LISTS).filter((name) => lists[name].total > 0);
    const groups = await Promise.all(filled.map((name) => group(lists[name], vault, ...LISTS[name])));
    return [
      heading("Review", "Your word settles these. A line that may not be yours is no fact until then."),
      status.problems.length > 0 &&
        section(
          "Problems in the vault",
          status.problems.map((text) => h("p.notice", {}, prose(text))),
        ),
      groups.length ? groups : empty("passed", "Nothing to review", "New, uncertain and ageing facts appear here."),
    ];
  },
};

async function group({ items, total }, vault, title, row, footer) {
  const rows = await Promise.all(items.map((each) => row(each, vault)));
  const rest = total > items.length && `${number(total - items.length)} more follow as you settle these.`;
  return section(
    title,
    h("ul.items", {}, rows),
    h("div.toolbar", {}, h("p.tally.grow", {}, rest), owns(vault) && footer?.({ items, total })),
  );
}

/** Only what the screen has counted, and nothing that has come in since. */
function seenAll(shown) {
  const limit = Math.min(shown.total, MOST_DISMISSED);
  async function mark() {
    const { items, total } = (await get("review", { limit })).new;
    if (total === shown.total && shown.items.every(({ id }, at) => id === items[at].id)) {
      return dismiss(items, `${counted(items.length, "fact")} marked as seen, and kept.`);
    }
    await announce("changed");
    throw new Error("The new facts have changed meanwhile, so none was marked. Here they are as they stand.");
  }
  return shown.total > 1 && action(`Mark ${limit < shown.total ? "" : "all "}${number(limit)} as seen`, mark);
}

const said = (fact) => meta(fact.topic, `said on ${day(fact.said_at)}`);

function item(fact, vault, about, actions = factActions) {
  const text = h(fact.status === "superseded" ? "s.text" : "span.text", { dir: "auto" }, prose(fact.text));
  return h(
    "li.item",
    {},
    h("div", {}, opener("item-text", fact.id, { vault }, text), about),
    owns(vault) && actions(fact),
  );
}

async function other(label, id, vault) {
  const { text } = await get(["facts", id], { vault });
  return h("p.rival", {}, `${label}: `, opener("link", id, { vault }, prose(text)));
}

function held(fact, vault) {
  const reason =
    fact.waits ??
    (fact.questioned
      ? "you seem to have asked that it be forgotten"
      : opener("link", fact.touched_by, { vault }, "a later message may have ended it"));
  return item(fact, vault, meta(reason, `said on ${day(fact.said_at)}`));
}

async function question(fact, vault) {
  const rivals = await Promise.all(fact.rivals.map((id) => other("May replace", id, vault)));
  return item(fact, vault, [rivals, said(fact)]);
}

async function replacement(fact, vault) {
  const successor = fact.superseded_by && (await other("Now", fact.superseded_by, vault));
  return item(fact, vault, [successor, meta(fact.topic, `until ${day(fact.valid_until)}`)], replacementActions);
}

function doubt({ fact, chance, age, changes }, vault) {
  const likely = [meter(chance, "warn"), `${percent(chance)} likely to be true still`];
  const history = changes > 0 && `changed ${changes === 1 ? "once" : `${changes} times`} before`;
  return item(fact, vault, meta(likely, `last heard ${counted(Math.round(age), "day")} ago`, history));
}
