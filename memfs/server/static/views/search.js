// Recall as an agent gets it, with the reasons: each of the router's decisions, and what lifted each hit.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital, counted, day, percent } from "../lib/format.js";
import { adjust } from "../lib/route.js";
import { session } from "../lib/session.js";
import { head, prose } from "../lib/text.js";
import { agentText, badge, choice, dateField, heading, meta, meter, opener, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";

const DEPTHS = { "": "Automatic depth", compact: "Facts and pages", raw: "Raw text" };
const BUDGETS = { 300: "300 tokens", 1000: "1,000 tokens", 4000: "4,000 tokens" };
const LAYERS = { event: "message" };
const REASONS = {
  words: ["words", "It holds the query's words"],
  meaning: ["meaning", "It is close to the query in meaning"],
  neighbours: ["nearby turns", "The turns around it match"],
  exchange: ["its exchange", "The prompt that it answers, or an earlier turn, matches"],
  conversation: ["its conversation", "The conversation as a whole matches"],
  speaker: ["speaker", "Who said it fits the query"],
  dates: ["date", "Its date fits the query"],
  wording: ["wording", "Its length and phrasing are those of an answer"],
  sort: ["kind of text", "Texts of its kind tend to hold answers"],
  provenance: ["its facts", "A fact drawn from it matches"],
};
const SAID = ["event", "output"];
const MOST_REASONS = 4;

export const search = {
  controls({ params }) {
    const scopes = { "": "Every vault", here: `Only ${params.vault ?? session.me.name}` };
    return [
      heading("Search", "What an agent would recall, and why."),
      h(
        "div.toolbar",
        {},
        session.me.hub && choice("Vaults to search", scopes, params.scope, (scope) => adjust({ scope })),
        choice("Depth", DEPTHS, params.depth, (depth) => adjust({ depth })),
        choice("Budget", BUDGETS, params.budget ?? "1000", (budget) => adjust({ budget })),
        dateField("As of", params.as_of, (as_of) => adjust({ as_of })),
      ),
    ];
  },

  async content({ params: { q, depth, budget, as_of, scope, vault } }) {
    if (!q) return empty("search", "Ask in your own words", "A question, a name or an identifier will do.");
    const within = scope === "here" ? (vault ?? session.me.name) : null;
    const { text, hits, steps } = await get("recall", { query: q, depth, budget, as_of, vault: within });
    const strongest = Math.max(1, ...hits.flatMap(({ why }) => Object.values(why)));
    return [
      decisions(steps),
      hits.length === 0 &&
        empty("search", "Nothing relevant is known", "memfs would rather say so than hand an agent noise."),
      hits.length > 0 && [
        section(
          h("span", { role: "status" }, counted(hits.length, "hit")),
          h(
            "ol.hits",
            {},
            hits.map((each) => hit(each, q, strongest)),
          ),
        ),
        agentText(text),
      ],
    ];
  },
};

const chance = (score, title) => h("span.score", { title }, meter(score), h("span", {}, percent(score)));

function decisions(all) {
  const steps = all.filter(({ name, detail }, at) => name !== all[at - 1]?.name || detail !== all[at - 1].detail);
  const row = ({ name, detail, score }) =>
    h("li", {}, h("strong", {}, capital(name)), h("span", {}, detail), score !== null && chance(score));
  return h(
    "details.router",
    {},
    h(
      "summary",
      {},
      h("strong", {}, "Stopped: "),
      steps.at(-1)?.detail,
      h("span.aside", {}, counted(steps.length, "decision")),
    ),
    h("ol", {}, steps.map(row)),
  );
}

function hit(
  { id, layer, text, score, time, speaker, project, title, status, note, why, via, vault },
  query,
  strongest,
) {
  const from = vault && (vault !== session.me.name || session.vaults.length > 1) && h("span.badge.accent", {}, vault);
  const about = meta(layer === "event" && speaker, title, project, day(time), note);
  return h(
    "li",
    {},
    opener(
      "hit",
      id,
      { vault: vault || undefined, ...(SAID.includes(layer) && { as: "conversation", mark: query }) },
      h(
        "span.hit-head",
        {},
        from,
        badge(LAYERS[layer] ?? layer),
        status !== "current" && badge(status),
        about,
        chance(score, "The chance that it holds the answer"),
      ),
      h("span.text", { dir: "auto" }, prose(head(text, 420))),
      h("span.why", {}, h("span", {}, "Why"), via && h("span.reason", {}, `via ${via}`), reasons(why, via, strongest)),
    ),
  );
}

function reasons(why, via, strongest) {
  const lifting = Object.entries(why)
    .filter(([, gain]) => gain >= 0.05)
    .sort(([, a], [, b]) => b - a);
  if (lifting.length === 0 && !via) return h("span", {}, "nothing sets it above the other candidates");
  return lifting.slice(0, MOST_REASONS).map(([group, gain]) => {
    const [label, title] = REASONS[group] ?? [group];
    const chip = h("span.reason", { title }, label, h("b", {}, `+${gain.toFixed(1)}`));
    chip.style.setProperty("--share", percent(gain / strongest).replace("<", ""));
    return chip;
  });
}
