// The caller's own keys.

import { getAll, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { currentKey, forgetKey, keepKey, signOut } from "../lib/key.js";
import { buttonRow, form, formButton, labelled } from "../ui/form.js";
import { badge, meta, section } from "../ui/parts.js";
import { write } from "../ui/toast.js";
import { asking, item } from "./rows.js";
import { showKey } from "./secret.js";

const inUse = ({ id }) => Boolean(currentKey()?.startsWith(`memfs_key_${id}`));

export async function keys() {
  const held = await getAll("keys");
  const seen = held.find((key) => key.seen_by);
  const row = (key) =>
    item(
      h("span.named", {}, h("bdi", {}, key.label || "No label"), inUse(key) && badge("this browser")),
      meta(h("code", {}, key.id), `made ${day(key.created)}`, key.seen_by && `seen by ${key.seen_by}`),
      held.length > 1 && buttonRow(`key ${key.id}`, revocation(key)),
    );
  return section(
    "Your keys",
    seenNotice(seen),
    h("ul", {}, held.map(row)),
    buttonRow(
      "new key",
      formButton(seen ? "Replace it" : "Make a key", () => newKey(seen)),
    ),
  );
}

const seenNotice = (key) =>
  key &&
  h(
    "p.notice",
    {},
    `${key.seen_by} added you and has seen your first key. Replace it, so that only you open your vault.`,
  );

function revocation(key) {
  const question = `Whatever uses this key stops working, for good.${inUse(key) ? " You will be signed out here." : ""}`;
  return asking("Revoke", question, "Revoke this key", (close) =>
    inUse(key)
      ? post("revoke", { id: key.id }).then(signOut)
      : write("revoke", { id: key.id }, `Revoked the key ${key.id}.`, { sent: close }),
  );
}

/** The hub ends `seen` as it makes the new one, so a browser that uses that goes on with the new one. */
function newKey(seen) {
  const label = h("input", { type: "text", maxlength: 100, placeholder: "Where it is used", dir: "auto" });
  const lasting = seen && inUse(seen) && h("input", { type: "checkbox" });
  const fields = [
    h("div.toolbar", {}, labelled("Label", label), lasting && labelled("Stay signed in on this device", lasting)),
    seen &&
      h(
        "p.about",
        {},
        `The key ${seen.id} stops working at once. Anything that you share so far becomes private, since ${seen.seen_by} could have shared it.`,
      ),
  ];
  return form(fields, seen ? "Replace the key" : "Make it", (close) => {
    const sent = (made) => {
      if (lasting) {
        forgetKey();
        keepKey(made.key, lasting.checked);
      }
      close();
      showKey(made, "Keep it as you would a password.");
    };
    return write("key", { label: label.value.trim() }, seen ? "Your key is replaced." : "You have a new key.", {
      sent,
    });
  });
}
