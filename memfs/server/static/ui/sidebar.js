// The vault's table of contents.

import { forgetKey, get, getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { accessTo, owns, session } from "../lib/session.js";
import { icon } from "./icons.js";
import { region } from "./states.js";
import { themeButton } from "./theme.js";

const ACCESS = { own: "yours", whole: "read-only", pages: "shared pages" };

export function createSidebar() {
  const nav = h("nav", { "aria-label": "Vault" });
  const vaults = session.me.hub && vaultChoice();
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
  return {
    element,
    show(vault, options) {
      if (vaults) vaults.value = vault || session.me.name;
      return show(() => contents(vault), options);
    },
  };
}

function vaultChoice() {
  const onchange = ({ target: { value } }) => {
    location.hash = linkTo("persona", "", { vault: owns(value) ? null : value });
  };
  const options = session.vaults.map(({ name, access }) => h("option", { value: name }, `${name} · ${ACCESS[access]}`));
  return h("select", { "aria-label": "Vault", onchange }, options);
}

async function contents(vault) {
  const total = (path, more) => get(path, { vault, limit: 1, ...more }).then((page) => page.total);
  // The view reports a failure, and the way to the other views must stay.
  const [status, scenes, doubts, uncertain, held] = await Promise.all([
    get("status", { vault }),
    getAll("scenes", { vault }),
    total("doubts"),
    total("inbox"),
    total("inbox", { kind: "waiting" }),
  ]).catch(() => [null, [], 0, 0, 0]);
  const whole = accessTo(vault) !== "pages";
  const waiting = doubts + uncertain + held + (status?.problems.length ?? 0);
  return [
    entry("persona", "persona", whole ? "Persona" : "Shared with you"),
    entry("facts", "fact", "Facts", status?.facts.current),
    whole && entry("review", "review", "Review", waiting, "due"),
    whole && entry("tasks", "task", "Tasks", status?.pages.canvas),
    entry("skills", "skill", "Skills", status?.pages.skill),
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

function signOut() {
  forgetKey();
  history.replaceState(null, "", "#/");
  location.reload(); // so that nothing of the vault stays in the page
}
