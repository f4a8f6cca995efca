// The vault's table of contents.

import { get, getAll } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { signOut } from "../lib/key.js";
import { linkTo, route } from "../lib/route.js";
import { accessTo, owns, session } from "../lib/session.js";
import { icon } from "./icons.js";
import { region } from "./states.js";
import { themeButton } from "./theme.js";

const ACCESS = { own: "yours", whole: "read-only", pages: "shared pages" };

/** `known()` resolves when the session is up to date. */
export function createSidebar(known) {
  const nav = h("nav", { "aria-label": "Vault" });
  const vaults = session.me.hub && h("select", { "aria-label": "Vault", onchange: chooseVault });
  const show = region(nav);
  const element = h(
    "div.sidebar",
    { id: "sidebar", tabindex: -1 },
    h("div.brand", {}, h("img", { src: "static/icon.svg", alt: "", width: 22, height: 22 }), "memfs", themeButton()),
    vaults,
    nav,
    h(
      "footer",
      {},
      h("span", {}, session.me.name),
      session.me.hub && h("button.plain", { onclick: signOut }, "Sign out"),
    ),
  );

  function listVaults() {
    if (!vaults) return;
    const names = session.vaults.map(({ name, access }) => [name, `${name} · ${ACCESS[access]}`]);
    const { vault } = route().params;
    if (!accessTo(vault)) names.push([vault, `${vault} · not shared`]);
    const options = names.map(([value, text]) => h("option", { value }, text));
    // Drawing it again would close it under the pointer.
    if (vaults.textContent !== names.map(([, text]) => text).join("")) fill(vaults, options);
    vaults.value = vault;
  }

  async function load(vault) {
    await known();
    listVaults();
    return accessTo(vault) && contents(vault);
  }

  return { element, listVaults, show: (vault, options) => show(() => load(vault), options) };
}

function chooseVault({ target: { value } }) {
  location.hash = linkTo("persona", "", { vault: value });
}

async function contents(vault) {
  // The view reports a failure, and the way to the other views must stay.
  const [status, scenes, review, graphs] = await Promise.all([
    get("status", { vault }),
    getAll("scenes", { vault }),
    get("review", { vault, limit: 1 }),
    get("projects", { vault, limit: 1 }),
  ]).catch(() => [null, [], {}, null]);
  const whole = accessTo(vault) !== "pages";
  const waiting = Object.values(review).reduce((sum, { total }) => sum + total, status?.problems.length ?? 0);
  return [
    entry("persona", "persona", whole ? "Persona" : "Shared with you"),
    entry("facts", "fact", "Facts", status?.facts.current),
    whole && entry("review", "review", "Review", waiting, waiting > review.new?.total && "due"),
    whole && entry("conversations", "message", "Conversations"),
    whole && entry("tasks", "task", "Tasks", status?.pages.canvas),
    entry("skills", "skill", "Skills", status?.pages.skill),
    status?.pages.wiki > 0 && entry("wiki", "wiki", "Wiki", status.pages.wiki),
    graphs?.total > 0 && entry("code", "code", "Code"),
    owns(vault) && entry("writer", "writer", "Writer"),
    owns(vault) && session.me.hub && entry("team", "team", "Team"),
    scenes.length > 0 && h("h2", {}, "Scenes"),
    scenes
      .sort((a, b) => a.title.localeCompare(b.title))
      .map(({ id, title }) =>
        h("a.scene", { href: linkTo("scenes", id), "data-place": `scenes/${id}`, title }, h("span", {}, title)),
      ),
    status?.undistilled > 0 && h("p.about", {}, `${counted(status.undistilled, "message")} not yet distilled`),
  ];
}

function entry(view, symbol, label, count, tone) {
  const tally = count > 0 && h("span.count", { class: tone }, number(count));
  return h("a", { href: linkTo(view), "data-place": view }, icon(symbol), h("span", {}, label), tally);
}
