// Procedures drawn from finished tasks.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { owns } from "../lib/session.js";
import { head } from "../lib/text.js";
import { sharing } from "../team/share.js";
import { paged } from "../ui/paged.js";
import { agentText, badge, heading, meta } from "../ui/parts.js";
import { sheet } from "../ui/sheet.js";
import { empty } from "../ui/states.js";
import { action, write } from "../ui/toast.js";

const VERDICTS = {
  accepted: ["Accept this skill", "Accepted. Recall may now offer this skill.", "primary"],
  rejected: ["Reject", "Rejected. It is not offered, or drafted again.", "danger"],
  draft: ["Back to draft", "It is a draft again."],
};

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
          status !== "rejected" && h("span.card-text", {}, head(description, 240)),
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
    const [page, readers] = await Promise.all([get(["pages", id], { vault }), sharing(id, vault)]);
    const verdict = (next) => {
      const [label, done, style] = VERDICTS[next];
      const undo = () => ["accept", { id, status }];
      return action(label, () => write("accept", { id, status: next }, done, { undo }), style);
    };
    return [
      heading(name, meta(badge(status), h("span.path", {}, path))),
      readers,
      owns(vault) && h("div.actions", {}, (status === "draft" ? ["accepted", "rejected"] : ["draft"]).map(verdict)),
      sheet(page, vault),
      // An agent also reads the properties and comments, so whoever accepts a skill must be able to see them.
      agentText(text),
    ];
  },
};
