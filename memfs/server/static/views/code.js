// A project's code: find a symbol or a file, and see its calls beside the reasons for it.

import { get, getAll } from "../lib/api.js";
import { debounced, h } from "../lib/dom.js";
import { counted, day } from "../lib/format.js";
import { adjust, linkTo, route } from "../lib/route.js";
import { accessTo, owns } from "../lib/session.js";
import { found, prose } from "../lib/text.js";
import { firstFew } from "../ui/few.js";
import { paged } from "../ui/paged.js";
import { heading, meta, opener, projectChoice, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { once, picture, targetOf } from "./calls.js";

const AT_ONCE = 30;
const FIRST_REASONS = 4;
const REASONS = {
  decision: "Decisions and rules",
  trap: "Fixes and traps",
  commit: "Commits",
  conversation: "Conversations that edited it",
};
const projects = projectChoice((project) => adjust({ project, at: null }));

export const code = {
  controls({ params }) {
    return [
      heading("Code", "What calls what, and why it is as it is."),
      h("div.toolbar.code-tools", {}, findField(params.q), projects.emptied()),
    ];
  },

  async content({ params: { vault, project: wanted, at, q = "" } }) {
    const names = (await getAll("projects", { vault })).map(({ name }) => name);
    if (names.length === 0 && !owns(vault)) return empty("lock", `${vault} shares no code graph with you`);
    if (names.length === 0 && !wanted)
      return empty("code", "No code graph here", "`memfs attach DIR` indexes a repository, and never writes in it.");
    const project = names.find((name) => name.toLowerCase() === wanted?.toLowerCase()) ?? wanted ?? names[0];
    if (names.some((name) => name !== project))
      projects.offer(Object.fromEntries([...names, project].map((name) => [name, name])), project);
    const [where, typed] = [{ vault, project }, q.trim()];
    return at && !typed ? subject(where, at) : matches(where, typed, await symbols(where, typed));
  },
};

function findField(value) {
  const find = debounced(() => field.isConnected && adjust({ q: field.value }));
  function onkeydown(event) {
    if (event.isComposing) return;
    if (event.key === "ArrowDown") document.querySelector(".content a.card")?.focus();
    else if (event.key === "Enter" && field.value.trim()) {
      find.cancel();
      location.hash = linkTo("code", "", { project: route().params.project, at: field.value.trim() });
    } else return;
    event.preventDefault();
  }
  const label = "Find a symbol or file";
  const more = { value, maxlength: 1000, spellcheck: "false", autocapitalize: "off", oninput: find, onkeydown };
  const field = h("input.grow", { type: "search", "aria-label": label, placeholder: label, ...more });
  return field;
}

const symbols = (where, target, offset = 0) => get(["code", "symbols"], { ...where, target, offset, limit: AT_ONCE });

async function matches(where, typed, page, lead = "") {
  const fetchFrom = (offset) => symbols(where, typed, offset);
  if (page.total === 0 && typed)
    return empty("search", `Nothing in ${where.project} is named “${typed}”`, "Try a part of a name, or of a path.");
  if (page.total === 0)
    return empty(
      "code",
      `${where.project} defines nothing that memfs reads`,
      "It reads Python, TypeScript, JavaScript, Go, Rust and Java.",
    );
  const list = h("ul.definitions");
  const tally = typed ? counted(page.total, "match", "matches") : `What the files of ${where.project} use most`;
  return [
    h("p.tally", { role: "status" }, lead, tally),
    list,
    await paged(list, page, fetchFrom, (each) => definition(each, where.project, [typed])),
  ];
}

function definition(each, project, words = [], inFile = false) {
  const place = inFile ? `line ${each.line}` : `${each.path}:${each.line}`;
  return h(
    "li",
    {},
    h(
      "a.card",
      { href: linkTo("code", "", { project, at: targetOf(each) }), onclick: once },
      h("strong", {}, found(each.name || each.path, words)),
      h("span.path", {}, each.name ? place : "file"),
    ),
  );
}

async function subject(where, target) {
  const reads = accessTo(where.vault) !== "pages";
  const [calls, why] = await Promise.all([
    get(["code", "calls"], { ...where, target }).catch((error) => {
      if (error.status !== 404) throw error;
    }),
    reads && getAll(["code", "why"], { ...where, target }).catch((error) => error),
  ]);
  if (!calls) return nearest(where, target);
  const { symbol, choices } = calls;
  const list = h("ul.definitions");
  const more = firstFew(list, choices, AT_ONCE, (each) => definition(each, where.project, [], Boolean(symbol)));
  if (!symbol) return [h("p.tally", { role: "status" }, `“${target}” could be any of these`), list, more];
  const defined = choices.length > 0 ? [list, more] : h("p.tally", {}, "It defines nothing.");
  return h(
    "div.subject",
    {},
    symbol.name ? picture(calls, where.project) : section(`Defined in ${symbol.path}`, defined),
    h("div.reasons", {}, reads ? reasons(why, where.vault) : unshared(where.vault)),
  );
}

/** For a part of a name, or an old address. A symbol that has moved is found by its name alone. */
async function nearest(where, target) {
  const name = target.split(":").at(-1) || target;
  const page = await symbols(where, name);
  const sole = page.total === 1 && name === target && targetOf(page.items[0]);
  return sole && sole !== target ? subject(where, sole) : matches(where, name, page, `Nothing is named “${target}”. `);
}

const unshared = (vault) =>
  section("Why it is so", h("p.edge", {}, `${vault} shares this code graph, but not the history behind it.`));

function reasons(why, vault) {
  if (why instanceof Error) return section("Why it is so", h("p.notice", {}, prose(why.told ?? why.message)));
  if (why.length === 0)
    return section("Why it is so", h("p.tally", {}, "No decision, commit or conversation in memory touches this yet."));
  return Object.entries(REASONS).map(([kind, title]) => {
    const [list, some] = [h("ul"), why.filter((each) => each.kind === kind)];
    return (
      some.length > 0 &&
      section(
        title,
        list,
        firstFew(list, some, FIRST_REASONS, (each) => reason(each, vault)),
      )
    );
  });
}

function reason({ kind, id, time, text, note }, vault) {
  const as = kind === "conversation" ? kind : null;
  const said = h("span.text", { dir: "auto" }, prose(text));
  return h("li", {}, opener("story", id, { vault, as }, said, meta(day(time), note && prose(note))));
}
