// What the team's screens are built from.

import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { form, formButton } from "../ui/form.js";

export const item = (title, about, buttons) => h("li.item", {}, h("div", {}, title, about), buttons);

/** A button that asks first. The focus goes to the question, so that a second Enter does not answer it. */
export function asking(label, question, answer, send) {
  const build = () => form(h("fieldset.question", { tabindex: -1 }, h("legend", {}, question)), answer, send);
  return formButton(label, build);
}

/** A scene, a skill or a wiki's page is a link. A whole wiki and a code graph have no page. */
export function partName(id, title, vault) {
  return /^(wiki|code)\//.test(title)
    ? title
    : h("a.link", { href: linkTo("pages", id, { vault }), dir: "auto" }, title);
}
