// Every fact, also those too slight for a page: now, or on a day in the past.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, day } from "../lib/format.js";
import { adjust } from "../lib/route.js";
import { prose } from "../lib/text.js";
import { paged } from "../ui/paged.js";
import { badge, byMonth, choice, dateField, filterField, heading, opener } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { adding } from "./adding.js";

const SHOWN = {
  "": "Current",
  waiting: "Waiting",
  superseded: "Replaced",
  retracted: "Retracted",
  archived: "Archived",
  all: "All",
};
const AXES = { "": "what was true", known: "what memfs believed" };

export const facts = {
  controls({ params }) {
    const axis = choice("Time axis", AXES, params.axis, (chosen) => adjust({ axis: chosen }));
    axis.hidden = !params.as_of;
    const setDate = (as_of) => {
      axis.hidden = !as_of;
      adjust({ as_of });
    };
    return [
      heading("Facts", "All that memfs has drawn from the conversations. Pages show only the best of it."),
      adding(params.vault),
      h(
        "div.toolbar",
        {},
        filterField("Filter facts", "facts", params.q),
        choice("Status", SHOWN, params.show, (show) => adjust({ show })),
        dateField("As of", params.as_of, setDate),
        axis,
      ),
    ];
  },

  async content({ params: { vault, q = "", show, as_of, axis } }) {
    const state = show === "all" ? { history: true } : { status: show };
    const when = { [axis === "known" ? "known_at" : "as_of"]: as_of };
    const fetchFrom = (offset) => get("facts", { vault, grep: q, order: "newest", offset, ...state, ...when });
    const page = await fetchFrom(0);
    if (page.total === 0) {
      if (q || show || as_of)
        return empty("search", "No fact matches", "Try fewer words, another status or a later date.");
      return empty("fact", "No facts yet", "Give memfs a history with `memfs ingest PATH`.");
    }
    const rowsOf = byMonth(
      (fact) => fact.said_at || fact.valid_from,
      (fact) => row(fact, vault, q.split(/\s+/), Boolean(as_of) && !show),
    );
    const list = h("ul.rows");
    const then = as_of ? `, ${axis === "known" ? "as believed" : "true"} on ${day(as_of)}` : "";
    return [
      h("p.tally", { role: "status" }, counted(page.total, "fact"), then),
      list,
      await paged(list, page, fetchFrom, rowsOf),
    ];
  },
};

function row(fact, vault, words, heldThen) {
  const stands = fact.status === "current" || heldThen;
  return opener(
    "row",
    fact.id,
    { vault },
    h(stands ? "span.text" : "s.text", { dir: "auto" }, prose(fact.text, words)),
    fact.status !== "current" && badge(fact.status),
    h("span.aside", {}, day(fact.said_at || fact.valid_from)),
  );
}
