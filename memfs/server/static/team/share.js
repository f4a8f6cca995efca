// The line under a page's title that says who reads it.

import { getAll } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { owns, session } from "../lib/session.js";
import { buttonRow, formButton } from "../ui/form.js";
import { icon } from "../ui/icons.js";
import { isShared, placeOf, readersForm, standing } from "./readers.js";

const KEPT_OUT = ", but not with anyone who is kept from one of its pages";

export async function sharing(id, vault) {
  if (!session.me.hub) return null;
  if (!owns(vault)) return line(true, `Shared with you by ${vault}`);
  const [shares, parts] = await Promise.all([getAll("shares"), getAll("shareable")]);
  const place = placeOf(shares, parts.find((part) => part.id === id) ?? { id });
  const share = place.own ?? place.above;
  const source = !place.own && isShared(share) ? `, as the whole ${share.page ? "wiki" : "vault"} is` : "";
  // A wiki may retell any page, so the vault's share gives it only to those who read them all.
  const but = source && place.within && !share.page && shares.length > 1 ? KEPT_OUT : "";
  const change = formButton(isShared(share) ? "Change" : "Share", () => readersForm(place));
  return line(isShared(share), `${standing(share)}${source}${but}`, buttonRow(`readers ${id}`, change));
}

const line = (shared, words, buttons) =>
  h("div.sharing", { class: shared && "shared" }, h("p", {}, icon(shared ? "team" : "lock"), words), buttons);
