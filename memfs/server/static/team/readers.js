// Who reads a vault or a part of it: in words, and as a form. A share is as the hub stores it, or undefined.

import { getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { session } from "../lib/session.js";
import { named } from "../lib/text.js";
import { form, labelled } from "../ui/form.js";
import { choice } from "../ui/parts.js";
import { write } from "../ui/toast.js";

const LIST = new Intl.ListFormat("en-GB");
const OF_A_PAGE = "This gives them what it says, now and as it grows, but not the conversations behind it.";
const OF_A_VAULT = "This gives them all of it, with its conversations and notes.";

const roleName = (role) => role.replace(/(.*):(.*)/, "every $2 of $1");

export const isShared = (share) => Boolean(share) && share.visibility !== "private";

export function readersOf({ teams = [], users = [], agents = [], roles = [] }) {
  return LIST.format([...teams.map((team) => `the team ${team}`), ...users, ...agents, ...roles.map(roleName)]);
}

export const standing = (share) => (isShared(share) ? `Shared with ${readersOf(share)}` : "Private");

/** The shares that bear on a part, or with no `id` on the vault: its `own`, and the one `above` that it overrules. */
export function placeOf(shares, { id = null, within, title } = {}) {
  const of = (page) => shares.find((share) => share.page === page);
  return { page: id, within, title, own: of(id), above: id && ((within && of(within)) || of(null)) };
}

/** Give a place these readers, or with null take its own visibility away. */
export function setReaders({ page, title, own, above }, wanted, sent) {
  const request = (share) => {
    if (!share) return ["unshare", { page }];
    const { visibility, teams, users, roles, agents } = share;
    return ["share", { page, visibility, teams, users, roles, agents }];
  };
  if (!wanted && !own) return sent?.();
  const what = page ? named(title || "A page that is gone") : "Your vault";
  return write(...request(wanted), `${what}: ${standing(wanted ?? above)}.`, { undo: () => request(own), sent });
}

/** Under something that is shared, only a visibility of its own keeps a page private. */
export const withdraw = (place) => setReaders(place, isShared(place.above) ? { visibility: "private" } : null);

export async function readersForm(place) {
  const { fields, wanted } = await readerFields(place);
  return form(fields, "Save", async (close) => setReaders(place, wanted(), close));
}

/** The fields, and `wanted()`, which reads them for `setReaders`. */
export async function readerFields({ page, within, own }) {
  const teams = await getAll("teams");
  const [whole, byName] = [teamFields(teams, own), namedFields(teams, own)];
  const options = {
    "": page ? `As the whole ${within ? "wiki" : "vault"}` : "Only you",
    ...(page && { private: "Only you" }),
    ...(teams.length > 0 && { team: teams.length > 1 ? "Some of your teams" : `The team ${teams[0].name}` }),
    restricted: "Chosen people and agents",
  };
  const about = h("p.about", {}, page ? OF_A_PAGE : OF_A_VAULT);
  const reveal = (value) => {
    whole.element.hidden = value !== "team" || teams.length < 2;
    byName.element.hidden = value !== "restricted";
    about.hidden = !value || value === "private";
  };
  const mode = choice("Who reads it", options, own?.visibility === "agent" ? "restricted" : own?.visibility, reveal);
  reveal(mode.value);

  function wanted() {
    const chosen = { team: whole, restricted: byName }[mode.value]?.chosen();
    if (chosen && !readersOf(chosen)) throw new Error("Choose who reads it.");
    return mode.value ? { visibility: mode.value, ...chosen } : null;
  }

  const fields = [labelled("Who reads it", mode), whole.element, byName.element, about];
  return { fields, wanted };
}

function teamFields(teams, own) {
  const names = teams.map(({ name }) => name);
  const { element, ticked } = boxes("Teams", names, names.length === 1 ? names : own?.teams);
  return { element, chosen: () => ({ teams: ticked() }) };
}

function namedFields(teams, own) {
  const mates = teams.flatMap(({ members }) => members).filter(({ name }) => name !== session.me.name);
  const known = (kind) => mates.filter((mate) => mate.kind === kind).map(({ name }) => name);
  const held = teams.flatMap(({ name, members }) => members.flatMap(({ roles }) => roles.map((r) => `${name}:${r}`)));
  const users = boxes("People", known("user"), own?.users, { others: true });
  const agents = boxes("Agents", known("agent"), own?.agents, { others: true });
  const roles = boxes("Roles", held, own?.roles, { shown: roleName });
  return {
    element: h("div.options", {}, users.element, agents.element, roles.element),
    chosen: () => ({ users: users.ticked(), agents: agents.ticked(), roles: roles.ticked() }),
  };
}

/** A box for each name that is offered or has been given, and with `others` a field for more. */
function boxes(title, offered, given = [], { others = false, shown = (name) => name } = {}) {
  const names = [...new Set([...offered, ...given])].sort();
  const inputs = names.map((value) => h("input", { type: "checkbox", value, checked: given.includes(value) }));
  const label = `Other ${title.toLowerCase()}`;
  const typed = others && h("input", { type: "text", "aria-label": label, placeholder: `${label}, by name` });
  const element = h(
    "fieldset.readers",
    { hidden: names.length === 0 && !others },
    h("legend", {}, title),
    inputs.map((input) => labelled(shown(input.value), input)),
    typed,
  );
  const ticked = () => [
    ...inputs.filter((input) => input.checked).map((input) => input.value),
    ...(typed
      ? typed.value
          .toLowerCase()
          .split(/[\s,]+/)
          .filter(Boolean)
      : []),
  ];
  return { element, ticked };
}
