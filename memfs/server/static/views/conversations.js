// Every conversation and task, with its date, project and outcome. Each opens beside the list.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, day } from "../lib/format.js";
import { adjust } from "../lib/route.js";
import { prose } from "../lib/text.js";
import { paged } from "../ui/paged.js";
import { badge, byMonth, choice, dateField, filterField, heading, meta, opener, projectChoice } from "../ui/parts.js";
import { empty } from "../ui/states.js";

const KINDS = { "": "All", true: "Tasks only" };
const projects = projectChoice((project) => adjust({ project }));

export const conversations = {
  controls({ params }) {
    return [
      heading("Conversations", "All that was said and done, and how each one ended."),
      h(
        "div.toolbar",
        {},
        filterField("Filter conversations", "conversations", params.q),
        projects.emptied(),
        choice("Kind", KINDS, params.tasks, (tasks) => adjust({ tasks })),
        dateField("On", params.on, (on) => adjust({ on })),
      ),
    ];
  },

  async content({ params: { vault, q = "", project, tasks, on } }) {
    const filters = { vault, grep: q, project, tasks, since: on, until: on };
    const fetchFrom = (offset) => get("conversations", { ...filters, offset, limit: 50 });
    const page = await fetchFrom(0);
    const options = { "": "Every project", ...Object.fromEntries(page.projects.map((name) => [name, name])) };
    if (page.projects.length > 1 || project) projects.offer(options, project);
    if (page.items.length === 0) {
      if (q || project || tasks || on) return empty("search", "No conversation matches", "Try fewer words or filters.");
      return empty("message", "No conversations yet", "Give memfs a history with `memfs ingest PATH`.");
    }
    const list = h("ul.rows");
    const rowsOf = byMonth(
      (each) => each.ended,
      (each) => row(each, vault, q.split(/\s+/)),
    );
    const tally =
      page.total === null ? `More than ${page.items.length} conversations` : counted(page.total, "conversation");
    return [h("p.tally", { role: "status" }, tally), list, await paged(list, page, fetchFrom, rowsOf)];
  },
};

function row({ id, title, project, started, ended, outcome, task }, vault, words) {
  const days = day(started) === day(ended) ? day(ended) : `${day(started)} to ${day(ended)}`;
  return opener(
    "story",
    id,
    { vault, as: "conversation" },
    h("strong", { dir: "auto" }, prose(title, words)),
    outcome && h("span.text", { dir: "auto" }, prose(outcome, words)),
    meta(days, project && prose(project, words), task && badge("task")),
  );
}
