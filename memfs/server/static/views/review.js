// What waits for a person's word: uncertain facts, doubts, and the newest.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, day, number, percent } from "../lib/format.js";
import { owns } from "../lib/session.js";
import { prose } from "../lib/text.js";
import { factActions } from "../panel/actions.js";
import { heading, meta, meter, opener, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";

// A decided fact leaves its list and the next one moves up, so the lists need no paging.
const AT_ONCE = 12;

export const review = {
  async content({ params: { vault } }) {
    const some = { vault, limit: AT_ONCE };
    const [waiting, uncertain, doubts, fresh, status] = await Promise.all([
      get("inbox", { ...some, kind: "waiting" }),
      get("inbox", some),
      get("doubts", some),
      get("inbox", { ...some, kind: "new" }),
      get("status", { vault }),
    ]);
    const doubted = new Set(doubts.items.map(({ fact }) => fact.id));
    const groups = [
      group(
        "Waiting for your word",
        waiting,
        waiting.items.map((fact) => item(fact, vault, meta(reason(fact, vault), `said on ${day(fact.said_at)}`))),
      ),
      group("Uncertain", uncertain, await Promise.all(uncertain.items.map((fact) => question(fact, vault)))),
      group(
        "May be out of date",
        doubts,
        doubts.items.map((each) => doubt(each, vault)),
      ),
      group(
        "Newly learned",
        fresh,
        fresh.items.filter(({ id }) => !doubted.has(id)).map((fact) => item(fact, vault, said(fact))),
      ),
    ].filter(Boolean);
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

function group(title, { items, total }, rows) {
  const rest =
    total > items.length && h("p.tally", {}, `${number(total - items.length)} more follow as you settle these.`);
  return rows.length > 0 && section(title, h("ul.items", {}, rows), rest);
}

function reason({ waits, questioned, touched_by }, vault) {
  if (waits || questioned) return waits ?? "you seem to have asked that it be forgotten";
  return opener("link", touched_by, { vault }, "a later message may have ended it");
}

const said = (fact) => meta(fact.topic, `said on ${day(fact.said_at)}`);

function item(fact, vault, ...about) {
  const words = opener("item-text", fact.id, { vault }, h("span.text", { dir: "auto" }, prose(fact.text)));
  return h("li.item", {}, h("div", {}, words, about), owns(vault) && factActions(fact));
}

async function question(fact, vault) {
  const rivals = await Promise.all(fact.rivals.slice(0, 3).map((id) => get(["facts", id], { vault })));
  const rival = ({ id, text }) => h("p.rival", {}, "May replace: ", opener("link", id, { vault }, prose(text)));
  return item(fact, vault, rivals.map(rival), said(fact));
}

function doubt({ fact, chance, age, changes }, vault) {
  const likely = [meter(chance, "warn"), `${percent(chance)} likely to be true still`];
  const history = changes > 0 && `changed ${changes === 1 ? "once" : `${changes} times`} before`;
  return item(fact, vault, meta(likely, `last heard ${counted(Math.round(age), "day")} ago`, history));
}
