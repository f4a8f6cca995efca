// The values that a fact's key has had, newest first, and which of them held on a chosen day.

import { fill, h } from "../lib/dom.js";
import { day, period } from "../lib/format.js";
import { prose } from "../lib/text.js";
import { badge, dateField, meta, opener } from "../ui/parts.js";

export function timeline(history, shown, vault) {
  const facts = history.toReversed();
  const rows = facts.map((fact) =>
    h(
      "li",
      {},
      opener(
        "moment",
        fact.id,
        { vault },
        h("span.text", { dir: "auto" }, prose(fact.text)),
        meta(period(fact), fact.status !== "current" && badge(fact.status)),
      ),
    ),
  );
  const answer = h("p.tally", { role: "status" });

  function choose(date) {
    const holding = facts.map((fact) => (date ? holds(fact, `${date}T23:59:59.999Z`) : fact.status === "current"));
    rows.forEach((row, at) => row.classList.toggle("holds", holding[at]));
    const values = facts.filter((_, at) => holding[at]).map((fact) => fact.value ?? fact.text);
    fill(answer, date && `On ${day(date)}: ${values.join("; ") || "nothing is known"}`);
  }

  choose("");
  return [
    h("div.toolbar", {}, h("span.key.grow", {}, shown.key?.replace("::", " · ")), dateField("As of", "", choose)),
    answer,
    h("ol.timeline", {}, rows),
  ];
}

/** As the server's `as_of` decides it: a plan counts from the day on which it was told. */
function holds({ status, origin, valid_from, valid_until, said_at }, time) {
  const told = said_at && said_at < valid_from && !["agent", "person"].includes(origin);
  return (
    ["current", "superseded"].includes(status) &&
    (told ? said_at : valid_from) <= time &&
    (!valid_until || time < valid_until)
  );
}
