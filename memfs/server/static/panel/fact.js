// A fact: what it says, what one can do about it, where it came from, and what held before it.

import { get, getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, day, period } from "../lib/format.js";
import { accessTo, owns } from "../lib/session.js";
import { prose } from "../lib/text.js";
import { badge, meta, section } from "../ui/parts.js";
import { factActions } from "./actions.js";
import { chain, flattened } from "./chain.js";
import { timeline } from "./timeline.js";

export async function fact({ id, vault }) {
  const own = `f${id.slice(1)}`;
  // Traced by its persona line's id, a fact's chain starts at the highest page that shows it. No persona is shared.
  const top = accessTo(vault) === "pages" ? own : `p${id.slice(1)}`;
  const found = await get(["facts", own], { vault });
  const [tree, history, scenes] = await Promise.all([
    get(["trace", top], { vault }),
    getAll("history", { key: own, vault }),
    getAll("scenes", { vault }),
  ]);
  const corrected = flattened(tree).some(
    ({ label, notes }) => label.includes("(corrected") && !notes.includes("undone"),
  );
  return [
    h("p.statement", { dir: "auto", class: found.status === "retracted" && "gone" }, prose(found.text)),
    meta(
      badge(found.status),
      !owns(vault) && `in ${vault}'s vault`,
      found.kind,
      period(found),
      found.mentions > 1 && `said in ${counted(found.mentions, "conversation")}`,
      found.confirmed_at && `confirmed ${day(found.confirmed_at)}`,
    ),
    owns(vault) && factActions(found, { corrected }),
    section("Where it came from", chain(tree, vault, scenes)),
    history.length > 0 && (history.length > 1 || found.key) && section("Timeline", timeline(history, found, vault)),
  ];
}
