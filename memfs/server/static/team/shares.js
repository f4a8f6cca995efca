// All that the caller shares, and what others share with them.

import { getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { session } from "../lib/session.js";
import { buttonRow, form, formButton, labelled } from "../ui/form.js";
import { meta, section } from "../ui/parts.js";
import { action } from "../ui/toast.js";
import { isShared, placeOf, readerFields, readersForm, setReaders, standing, withdraw } from "./readers.js";
import { item, partName } from "./rows.js";

const KINDS = { scene: "Scenes", skill: "Skills", wiki: "Wikis", code: "Code graphs" };
const ACCESS = { whole: "The whole vault", pages: "Some pages" };
const OVERRULING =
  "A page's readers overrule its vault's. Whoever is kept from one page reads no conversation, and no wiki that is not shared by name.";

export async function shares() {
  const [given, parts] = await Promise.all([getAll("shares"), getAll("shareable")]);
  const byId = new Map(parts.map((part) => [part.id, part]));
  const ruled = given.filter(({ page }) => page).map(({ page }) => byId.get(page) ?? { id: page, title: "" });
  const rest = parts.filter((part) => !ruled.includes(part));
  const name = ({ id, title }) => (title ? partName(id, title, session.me.name) : "A page that is gone");
  const others = session.vaults.filter(({ access }) => access !== "own");
  return [
    section("Your vault", h("ul", {}, row("Everything in it", placeOf(given)))),
    section(
      "Your pages",
      isShared(placeOf(given).own) && h("p.about", {}, OVERRULING),
      h(
        "ul",
        {},
        ruled.sort(byTitle).map((part) => row(name(part), placeOf(given, part))),
      ),
      rest.length > 0 &&
        buttonRow(
          "new share",
          formButton("Share a page", () => newShare(given, rest)),
        ),
    ),
    others.length > 0 && section("Shared with you", h("ul", {}, others.map(received))),
  ];
}

const byTitle = (a, b) => a.title.localeCompare(b.title);

function row(title, place) {
  const shared = isShared(place.own);
  const buttons = buttonRow(
    `readers ${place.page}`,
    formButton(place.page || shared ? "Change" : "Share", () => readersForm(place)),
    shared && action("Stop sharing", () => withdraw(place), "danger"),
  );
  return item(title, meta(standing(place.own)), buttons);
}

const received = ({ name, access }) =>
  item(h("a.link", { href: linkTo("persona", "", { vault: name }) }, name), meta(ACCESS[access]));

async function newShare(given, parts) {
  const option = ({ id, title, within }) => {
    const wiki = parts.find((part) => part.id === within);
    return h("option", { value: id }, wiki ? `${wiki.title}/${title}` : title);
  };
  const groups = [...Map.groupBy(parts.toSorted(byTitle), ({ kind }) => kind)];
  const page = h(
    "select",
    { required: true },
    h("option", { value: "" }, "Choose one"),
    groups.map(([kind, each]) => h("optgroup", { label: KINDS[kind] }, each.map(option))),
  );
  const { fields, wanted } = await readerFields({ page: true, own: { visibility: "team" } });
  return form([labelled("Page", page), fields], "Save", async (close) => {
    const part = parts.find(({ id }) => id === page.value);
    return setReaders(placeOf(given, part), wanted(), close);
  });
}
