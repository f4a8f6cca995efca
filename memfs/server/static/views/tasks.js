// The tasks that have a canvas.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { head, prose } from "../lib/text.js";
import { paged } from "../ui/paged.js";
import { heading, meta } from "../ui/parts.js";
import { empty } from "../ui/states.js";

export const tasks = {
  async content({ params: { vault } }) {
    const fetchFrom = (offset) => get("canvases", { vault, offset, limit: 12 });
    const [page, list] = [await fetchFrom(0), h("ul.cards")];
    return [
      heading("Tasks", "Short-term memory. A canvas stays in the agent's context, and the bulky output stays here."),
      page.total === 0
        ? empty("task", "No tasks yet", "Run a command through `memfs run -- COMMAND`, or ingest an agent's history.")
        : [list, await paged(list, page, fetchFrom, card)],
    ];
  },
};

function card({ task, title, goal, status, steps, tokens_saved: saved }) {
  return h(
    "li",
    {},
    h(
      "a.card",
      { href: linkTo("tasks", task) },
      h("strong", { dir: "auto" }, title),
      goal && h("span.card-text", { dir: "auto" }, prose(head(goal, 180))),
      meta(
        counted(steps, "step"),
        saved > 0 && h("span.saved", {}, `${counted(saved, "token")} saved`),
        head(status, 80),
      ),
    ),
  );
}
