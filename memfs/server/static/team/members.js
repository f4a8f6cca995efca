// The caller's teams. An admin adds and removes their members.

import { getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { buttonRow, form, formButton, labelled } from "../ui/form.js";
import { choice, meta, section } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { write } from "../ui/toast.js";
import { asking, item } from "./rows.js";
import { showKey } from "./secret.js";

const KINDS = { user: "Person", agent: "Agent" };
const HANDOVER = {
  user: "Give it to them in private. They should replace it under Team, Keys, and then only they can open their vault.",
  agent: "Put it in the agent's settings. Whoever holds it acts for the agent.",
};

const isAdmin = ({ roles }) => roles.includes("admin");
const isMe = ({ name }) => name === session.me.name;

export async function members() {
  const teams = await getAll("teams");
  if (teams.length === 0) return empty("team", "You are in no team", "The hub's operator can put you in one.");
  return teams.map(({ name: team, members }) => {
    const manages = members.some((member) => isMe(member) && isAdmin(member));
    const row = (member) =>
      item(
        h(
          "span.named",
          {},
          member.name,
          member.roles.map((role) => h("span.badge", {}, role)),
        ),
        meta(KINDS[member.kind], isMe(member) && "you"),
        manages && !isAdmin(member) && buttonRow(`member ${team} ${member.name}`, removal(team, member.name)),
      );
    return section(
      team,
      h("ul", {}, members.map(row)),
      manages &&
        buttonRow(
          `newcomer ${team}`,
          formButton("Add a member", () => newcomer(team)),
        ),
    );
  });
}

function removal(team, name) {
  const question = `${name} keeps their vault and keys. Sharing between them and ${team} ends, but what was shared with them by name stays shared. Only the hub's operator can put them back.`;
  return asking("Remove", question, `Remove ${name}`, (close) =>
    write("leave", { team, name }, `${name} is no longer in ${team}.`, { sent: close }),
  );
}

function newcomer(team) {
  const name = h("input", { type: "text", required: true, maxlength: 40, autocapitalize: "none", spellcheck: "false" });
  const kind = choice("Kind", KINDS, "user", () => {});
  const about = "This makes a new account with an empty vault. For someone who has one, ask the hub's operator.";
  return form([h("div.toolbar", {}, labelled("Name", name), kind), h("p.about", {}, about)], "Add", (close) => {
    const body = { team, name: name.value.trim(), kind: kind.value };
    const sent = (made) => {
      close();
      showKey(made, HANDOVER[body.kind]);
    };
    return write("member", body, `${body.name} is in ${team}.`, { sent });
  });
}
