// The acts on the caller's account, and for an admin those on the team, as sentences.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { clock, day } from "../lib/format.js";
import { session } from "../lib/session.js";
import { paged } from "../ui/paged.js";
import { byMonth } from "../ui/parts.js";
import { isShared, readersOf } from "./readers.js";
import { partName } from "./rows.js";

const ACTS = {
  add: ({ account, kind }) => `made the ${kind === "agent" ? "agent" : "account"} ${account}`,
  remove: ({ account }) => `removed the account ${account}`,
  create: ({ teams }) => `made the team ${teams}`,
  delete: ({ teams }) => `deleted the team ${teams}`,
  join: ({ account, teams, roles }) => `put ${account} in ${teams}${roles.length ? ` as ${roles.join(", ")}` : ""}`,
  leave: ({ account, teams }) => `took ${account} out of ${teams}`,
  key: ({ key }) => ["made the key ", h("code", {}, key)],
  revoke: ({ key }) => ["revoked the key ", h("code", {}, key)],
  limit: ({ account }) => `set a limit for ${account}`,
  share: (entry) =>
    isShared(entry.share)
      ? ["shared ", what(entry), ` with ${readersOf(entry.share)}`]
      : ["made ", what(entry), " private"],
  unshare: (entry) =>
    isShared(entry.share) || !entry.share.page
      ? ["withdrew the share of ", what(entry)]
      : ["let ", what(entry), " follow its vault"],
};

export async function log() {
  const fetchFrom = (offset) => get("log", { offset });
  const list = h("ul");
  return [
    list,
    await paged(
      list,
      await fetchFrom(0),
      fetchFrom,
      byMonth(({ time }) => time, row),
    ),
  ];
}

function row(entry) {
  const who = entry.by === session.me.name ? "You" : (entry.by ?? "The operator");
  return h(
    "div.row",
    {},
    h("span.text", {}, who, " ", ACTS[entry.act]?.(entry) ?? entry.act),
    h("span.aside", {}, `${day(entry.time)}, ${clock(entry.time)}`),
  );
}

/** The hub gives a title only to those who read the page now. */
function what({ by, account, share, title }) {
  if (title) return partName(share.page, title, account);
  const own = account === session.me.name;
  if (share.page) return own ? "a page that is gone" : `a page of ${account}`;
  if (own) return "your vault";
  return by === account ? "their vault" : `the vault of ${account}`;
}
