// The persona and scenes, line by line. A line with an id opens its chain.

import { get, getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { accessTo } from "../lib/session.js";
import { prose } from "../lib/text.js";
import { heading, meta, opener, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";

export const persona = {
  async content({ params: { vault } }) {
    if (accessTo(vault) === "pages") return sharedPages(vault);
    const hint =
      "Give memfs a history with `memfs ingest PATH`, or one fact with `memfs remember`. What lasts appears here.";
    return sheet(await get("persona", { vault }), vault, "What an agent is told in every conversation", hint);
  },
};

export const scene = {
  async content({ name, params: { vault } }) {
    return sheet(await get(["scenes", name], { vault }), vault, "Scene", "Its facts were retracted or moved.");
  },
};

function sheet({ title, path, sections }, vault, about, hint) {
  return [
    heading(title, meta(about, path && h("span.path", {}, path))),
    sections.length === 0 && empty("scene", "Nothing here yet", hint),
    sections.map((part) =>
      section(
        part.heading,
        h(
          "ul.rows",
          {},
          part.lines.map((each) => h("li", {}, line(each, vault))),
        ),
      ),
    ),
  ];
}

function line({ id, text, struck, label }, vault) {
  const words = h(struck ? "s.text" : "span.text", { dir: "auto" }, prose(text));
  return id ? opener("row", id, { vault }, words, h("span.aside", {}, label)) : h("div.row", {}, words);
}

async function sharedPages(vault) {
  const [scenes, skills] = await Promise.all([getAll("scenes", { vault }), getAll("skills", { vault })]);
  const card = (view, id, title) => h("a.card", { href: linkTo(view, id) }, h("strong", {}, title));
  return [
    heading(`Shared by ${vault}`, "You read these pages, and not the conversations behind them."),
    scenes.length > 0 &&
      section(
        "Scenes",
        h(
          "div.cards",
          {},
          scenes.map(({ id, title }) => card("scenes", id, title)),
        ),
      ),
    skills.length > 0 &&
      section(
        "Skills",
        h(
          "div.cards",
          {},
          skills.map(({ id, name }) => card("skills", id, name)),
        ),
      ),
    scenes.length + skills.length === 0 && empty("lock", "The shared pages are gone."),
  ];
}
