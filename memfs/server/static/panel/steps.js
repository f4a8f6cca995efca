// A step's call and its stored output, with the other steps of its phase.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { route } from "../lib/route.js";
import { icon } from "../ui/icons.js";
import { meta, opener, section } from "../ui/parts.js";
import { inContext, quote } from "./chain.js";
import { reader } from "./reader.js";
import { commandOf } from "./turns.js";

const MOST_STEPS = 1000;

export async function step({ id, vault, steps }) {
  const [node, output, phase] = await Promise.all([
    get(["trace", id], { vault }),
    reader(id, vault),
    phaseSteps(steps, vault),
  ]);
  const stored = node.layer === "step" ? node.children[0] : node;
  const command = commandOf(node.text);
  const list = h(
    "ol.steps.short",
    {},
    phase.map((each) => stepRow(each, { vault, steps })),
  );
  // The list is in the page by the next frame.
  requestAnimationFrame(() => list.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" }));
  return [
    phase.length > 1 && section("Steps of this phase", list),
    node.layer === "step" &&
      section("Call", meta(node.label, inContext(id, { vault })), quote({ ...node, text: command })),
    section(
      "Output",
      meta(stored?.label, stored?.path && h("span.path", {}, stored.path), stored === node && inContext(id, { vault })),
      output,
    ),
  ];
}

export function stepRow({ node_id, number: place, summary, outcome, failed }, where) {
  return h(
    "li",
    {},
    opener(
      "step",
      node_id,
      where,
      h("span.place", {}, number(place)),
      h("span.call", {}, summary),
      failed && h("span.broke", { role: "img", "aria-label": "failed" }, icon("failed")),
      outcome && h("span.result", {}, outcome),
    ),
  );
}

async function phaseSteps(range, vault) {
  const [{ view, name }, [first, last]] = [route(), (range ?? "").split("-").map(Number)];
  if (view !== "tasks" || !name || !(first >= 1 && last > first)) return [];
  return (await get(["steps", name], { vault, offset: first - 1, limit: Math.min(last - first + 1, MOST_STEPS) }))
    .items;
}
