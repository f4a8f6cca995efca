// The caller's place on a hub: their teams, shares and keys, and the log of all three.

import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { session } from "../lib/session.js";
import { heading } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { keys } from "./keys.js";
import { log } from "./log.js";
import { members } from "./members.js";
import { shares } from "./shares.js";

const TABS = new Map([
  ["", { label: "Members", content: members }],
  ["sharing", { label: "Sharing", content: shares }],
  ["keys", { label: "Keys", content: keys }],
  ["log", { label: "Log", content: log }],
]);

export const team = {
  controls() {
    const tab = ([name, { label }]) => h("a", { href: linkTo("team", name), "data-place": `team/${name}` }, label);
    return (
      session.me.hub && [
        heading("Team", "What you do not share is private, from admins too."),
        h("nav.tabs", { "aria-label": "Team" }, [...TABS].map(tab)),
      ]
    );
  },

  async content({ name }) {
    if (!session.me.hub) return empty("team", "This vault is served by itself", "Teams, keys and shares need a hub.");
    if (!TABS.has(name)) return empty("warning", "There is no such page.", "Choose one of those above.");
    return h("div.team-pane", {}, await TABS.get(name).content());
  },
};
