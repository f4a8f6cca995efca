// What memory told agents unasked, and calling a line wrong. One's own fact is retracted, and any other line muted.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, counted, day } from "../lib/format.js";
import { adjust } from "../lib/route.js";
import { owns } from "../lib/session.js";
import { named, prose } from "../lib/text.js";
import { paged } from "../ui/paged.js";
import { badge, choice, meta, opener } from "../ui/parts.js";
import { empty } from "../ui/states.js";
import { action, write } from "../ui/toast.js";

const AT_ONCE = 20;
const KINDS = {
  recall: "With a prompt",
  trap: "A trap in a file",
  persona: "The persona",
  project: "The project's overview",
  recent: "Where work stood",
  rules: "Rules for a subagent",
};
const UNFOLDED = ["recall", "trap"]; // the others are much the same in every conversation

const folds = new Map(); // those that were opened or closed, which a write must not undo

export const moment = (time) => `${day(time)}, ${clock(time)} UTC`;

export const toldControls = (params) =>
  h(
    "div.toolbar",
    {},
    h(
      "p.tally.grow",
      {},
      "Lines are shown as they read now. Wrong retracts a fact of your own, and mutes any other line.",
    ),
    choice("Kind", { "": "Every kind", ...KINDS }, params.kind, (kind) => adjust({ kind })),
  );

export async function told({ kind }) {
  const fetchFrom = (offset) => get("injections", { kind, offset, limit: AT_ONCE });
  const page = await fetchFrom(0);
  if (page.total === 0 && kind) return empty("search", "Nothing of this kind was told", "Try another kind.");
  if (page.total === 0)
    return empty(
      "message",
      "Nothing was told yet",
      "After `memfs connect`, or behind the proxy, an agent gets a briefing and what its prompts name. Each line then appears here.",
    );
  const list = h("ul.injections");
  return [list, await paged(list, page, fetchFrom, injection)];
}

export async function muted() {
  const fetchFrom = (offset) => get("muted", { offset, limit: AT_ONCE });
  const page = await fetchFrom(0);
  if (page.total === 0)
    return empty(
      "passed",
      "Nothing is muted",
      "A message, commit or passage that you call wrong appears here. A retracted fact is under Facts.",
    );
  const list = h("ul.items");
  return [
    h("p.tally", {}, "Memory no longer volunteers these. A search still finds them."),
    list,
    await paged(list, page, fetchFrom, line),
  ];
}

function injection({ time, client, kind, lines }) {
  const key = `${time} ${kind}`;
  const ontoggle = ({ target }) => folds.set(key, target.open);
  return h(
    "li",
    {},
    h(
      "details",
      { open: folds.get(key) ?? UNFOLDED.includes(kind), ontoggle },
      h("summary", {}, h("strong", {}, KINDS[kind]), meta(counted(lines.length, "line"), client, moment(time))),
      h("ul.items", {}, lines.map(line)),
    ),
  );
}

function line(each) {
  const { id, vault, text, status } = each;
  const said = h(status === "current" ? "span.text" : "s.text", { dir: "auto" }, prose(text));
  return h(
    "li.item",
    {},
    h(
      "div",
      {},
      vault
        ? opener("item-text", id, { vault: owns(vault) ? undefined : vault }, said)
        : h("span.about", {}, "This line is gone, or no longer shared with you."),
      vault && meta(!owns(vault) && `from ${vault}`, status !== "current" && badge(status)),
    ),
    h("div.actions", {}, button(each)),
  );
}

function button({ id, vault, text, status }) {
  const what = text ? named(text) : "the line";
  const mute = (wanted, done) =>
    write("mute", { id, muted: wanted }, `${done}: ${what}`, { undo: () => ["mute", { id, muted: !wanted }] });
  if (status === "muted") return action("Unmute", () => mute(false, "Unmuted"));
  if (!vault || status === "archived") return null;
  if (!id.startsWith("f-") || !owns(vault)) return action("Wrong", () => mute(true, "No longer told"), "danger");
  const body = { id, seen: { text, status } };
  if (status === "retracted") return action("Restore", () => write("restore", body, `Restored: ${what}`));
  return action(
    "Wrong",
    () => write("forget", body, `Retracted: ${what}`, { undo: () => ["restore", { id }] }),
    "danger",
  );
}
