// One task: its phases from top to bottom, with what failed and what was found beside them.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { head, prose } from "../lib/text.js";
import { stepRow } from "../panel/steps.js";
import { icon } from "../ui/icons.js";
import { paged } from "../ui/paged.js";
import { agentText, heading, meta, opener, section } from "../ui/parts.js";

export const canvas = {
  async content({ name, params: { vault } }) {
    const fetchFrom = (offset) => get(["steps", name], { vault, offset, limit: 50 });
    const [drawn, steps] = await Promise.all([get(["canvases", name], { vault }), fetchFrom(0)]);
    const list = h("ol.steps");
    return [
      heading(drawn.title, meta("Task", drawn.path && h("span.path", {}, drawn.path))),
      figures(drawn),
      h(
        "ol.flow",
        { "aria-label": "Canvas" },
        end("Goal", drawn.goal || drawn.title),
        drawn.phases.map((each) => phase(each, vault)),
        end("Now", drawn.status),
      ),
      drawn.findings.length > 0 &&
        section(
          "Findings",
          h(
            "ul.rows",
            {},
            drawn.findings.map((text) => h("li.row", {}, h("span.text", {}, prose(text)))),
          ),
        ),
      steps.total > 0 &&
        section("Steps", list, await paged(list, steps, fetchFrom, (step) => stepRow(step, { vault }))),
      agentText(drawn.prompt),
    ];
  },
};

function figures({ steps, phases, tokens_saved: saved }) {
  const figure = (value, label, tone) => h("div", { class: tone }, h("dt", {}, label), h("dd", {}, number(value)));
  return [
    h(
      "dl.figures",
      {},
      figure(steps, "Steps"),
      figure(
        phases.reduce((sum, { failures }) => sum + failures, 0),
        "Failures",
      ),
      figure(saved, "Tokens saved", saved > 0 && "saved"),
    ),
    saved === 0 && h("p.tally", {}, "Tokens are saved when memfs offloads output while the task runs."),
  ];
}

const end = (label, text) =>
  h("li", {}, h("p.node.end", { dir: "auto" }, h("span.label", {}, label), prose(head(text, 280))));

function phase({ title, state, request, outcome, first, last, failures, node_id, asides }, vault) {
  const where = { vault, steps: `${first}-${last}` };
  const aside = ({ kind, text, node_id }) => opener(`note.${kind}`, node_id, where, prose(text));
  return h(
    "li",
    {},
    opener(
      `node.${state}`,
      node_id,
      where,
      request && h("q", {}, request),
      h("strong", {}, title),
      outcome &&
        h(
          "span.outcome",
          {},
          h("span", { role: "img", "aria-label": state === "plain" ? "result" : state }, icon(state)),
          outcome,
        ),
      meta(first === last ? `step ${first}` : `steps ${first}–${last}`, failures > 1 && counted(failures, "failure")),
    ),
    asides.length > 0 && h("div.notes", {}, asides.map(aside)),
  );
}
