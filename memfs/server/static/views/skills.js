// Procedures drawn from finished tasks.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { owns } from "../lib/session.js";
import { head, prose } from "../lib/text.js";
import { paged } from "../ui/paged.js";
import { agentText, badge, heading, meta, opener, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { action, write } from "../ui/toast.js";

const PROPERTIES = /^---\r?\n.*?\n---\r?\n/s;
const COMMENT = /<!--.*?(?:-->|$)/gs;
const LINK = /\[\[([^[\]|]{1,300})(?:\|([^[\]]{0,300}))?\]\]/;
const ESCAPED = /\\([!-/:-@[-_{-~])/g;

export const skills = {
  async content({ params: { vault } }) {
    const fetchFrom = (offset) => get("skills", { vault, offset });
    const [page, list] = [await fetchFrom(0), h("ul.cards")];
    const card = ({ id, name, description, status }) =>
      h(
        "li",
        {},
        h(
          "a.card",
          { href: linkTo("skills", id) },
          h("strong", {}, name, " ", badge(status)),
          h("span.card-text", {}, head(description, 240)),
        ),
      );
    return [
      heading("Skills", "Procedures drawn from finished tasks. Recall offers one once you accept it."),
      page.total === 0
        ? empty("skill", "No skills yet", "memfs drafts one when a task is finished.")
        : [list, await paged(list, page, fetchFrom, card)],
    ];
  },
};

export const skill = {
  async content({ name: wanted, params: { vault } }) {
    const { id, name, status, path, text } = await get(["skills", wanted], { vault });
    const accept = () => write("accept", { id }, "Accepted. Recall may now offer this skill.");
    const [opening, ...parts] = text
      .replace(PROPERTIES, "")
      .replace(COMMENT, "")
      .split(/^#{1,6} /m);
    const lines = (body) =>
      body.filter((line) => line.trim()).map((line) => h("p.paragraph", { dir: "auto" }, inline(line, vault)));
    return [
      heading(name, meta(badge(status), h("span.path", {}, path))),
      status === "draft" && owns(vault) && h("div.actions", {}, action("Accept this skill", accept, "primary")),
      lines(opening.split("\n")),
      parts.map((part) => {
        const [title, ...body] = part.split("\n");
        return body.join("").trim() && section(title, lines(body));
      }),
      // An agent also reads the properties and comments, so whoever accepts a skill must be able to see them.
      agentText(text),
    ];
  },
};

/** A link to a step opens it, and any other link is only its label. In code, `[[ … ]]` is the shell's. */
function inline(line, vault) {
  const parts = line.replace(/^- /, "• ").split(/((?<!\\)`[^`]+`)/);
  return parts.map((part, at) => (at % 2 ? prose(part) : linked(part, vault)));
}

function linked(text, vault) {
  const pieces = text.split(LINK);
  return pieces.map((piece, at) => {
    if (at % 3 !== 1) return at % 3 === 0 && piece.replace(ESCAPED, "$1");
    const step = piece.match(/#\^(n-\w+)$/)?.[1];
    return step ? opener("link", step, { vault }, "output") : (pieces[at + 1] ?? piece);
  });
}
