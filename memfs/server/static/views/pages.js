// The persona, scenes, wikis and notes.

import { get, getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { linkTo, route } from "../lib/route.js";
import { accessTo, owns } from "../lib/session.js";
import { sharing } from "../team/share.js";
import { heading, meta, section } from "../ui/parts.js";
import { sheet } from "../ui/sheet.js";
import { empty } from "../ui/states.js";
import { adding } from "./adding.js";

const VIEWS = { scene: "scenes", wiki: "wiki", skill: "skills", canvas: "tasks" };

// A scene's file goes with its last fact, and comes back with it.
let lastScene = {};

export const persona = {
  async content({ params: { vault } }) {
    if (accessTo(vault) === "pages") return sharedPages(vault);
    const page = await get("persona", { vault });
    const hint = "Give memfs a history with `memfs ingest PATH`, or add a fact. What lasts appears here.";
    const about = "What an agent is told in every conversation";
    return [top(page, about), body(page, vault, hint), h("div.section", {}, adding(vault, { pinned: true }))];
  },
};

export const scene = {
  async content({ name, params: { vault } }) {
    const gone = `Its facts were retracted or moved${owns(vault) ? "" : ", or it is no longer shared with you"}.`;
    const page = await get(["scenes", name], { vault }).catch((error) => {
      if (error.status !== 404) throw error;
      return { title: lastScene.name === name ? lastScene.title : "Scene", sections: [] };
    });
    lastScene = { name, title: page.title };
    return [top(page, "Scene"), page.id && (await sharing(page.id, vault)), body(page, vault, gone)];
  },
};

export const wikis = {
  async content({ params: { vault } }) {
    const projects = Map.groupBy(await getAll("wiki", { vault }), projectOf);
    const first = (a, b) => (b.title === "Overview") - (a.title === "Overview");
    return [
      heading("Wiki", "Written from a project's documents, code and history. Each paragraph cites them."),
      [...projects].map(([project, pages]) => cards(project, "wiki", pages.sort(first))),
      projects.size === 0 && empty("wiki", "No wiki yet", "Run `memfs attach DIR`, and then `memfs write`."),
    ];
  },
};

export const wiki = {
  async content({ name, params: { vault } }) {
    const page = await get(["wiki", name], { vault }).catch((error) => {
      if (error.status !== 404 || owns(vault)) throw error;
    });
    if (!page) return empty("lock", "This page is not shared with you", `${vault} may have stopped sharing it.`);
    return [
      top(page, h("a.link", { href: linkTo("wiki") }, `Wiki of ${projectOf(page)}`)),
      await sharing(page.id, vault),
      body(page, vault, "What it cited has changed, and it waits for the writer."),
    ];
  },
};

/** Where a link inside a page leads. A kind of page that has a screen of its own goes on to that. */
export const page = {
  async content({ name, params: { vault } }) {
    const found = await get(["pages", name], { vault });
    if (!VIEWS[found.kind]) return [top(found, capital(found.kind)), body(found, vault)];
    if (route().name === name) location.replace(linkTo(VIEWS[found.kind], found.id));
    return null;
  },
};

const projectOf = ({ path }) => path.split("/").at(-2) ?? "";
const top = ({ title, path }, about) => heading(title, meta(about, path && h("span.path", {}, path)));
const body = (page, vault, hint) =>
  page.sections.length > 0 ? sheet(page, vault) : empty("scene", "Nothing here yet", hint);

function cards(title, view, pages) {
  const card = (each) => h("a.card", { href: linkTo(view, each.id) }, h("strong", {}, each.title ?? each.name));
  return pages.length > 0 && section(title, h("div.cards.small", {}, pages.map(card)));
}

async function sharedPages(vault) {
  const views = ["scenes", "skills", "wiki"];
  const lists = await Promise.all(views.map((view) => getAll(view, { vault })));
  return [
    heading(`Shared by ${vault}`, "You read these pages, and not the conversations behind them."),
    views.map((view, at) => cards(capital(view), view, lists[at])),
    lists.flat().length === 0 && empty("lock", "No page is shared with you now."),
  ];
}
