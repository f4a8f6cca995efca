// Who is asking, and how much of each vault they read. The server enforces it; this only decides what to offer.

import { get, getAll } from "./api.js";

export const session = { me: null, vaults: [] };

export async function loadSession() {
  session.me = await get("me");
  session.vaults = await getAll("vaults");
}

/** Shares come and go while one is signed in. A failure is left for the view's own request to report. */
export async function refreshSession() {
  if (session.me.hub) session.vaults = await getAll("vaults").catch(() => session.vaults);
}

/** `own`, `whole` or `pages`; undefined for a vault that the caller cannot read. */
export const accessTo = (vault) => session.vaults.find(({ name }) => name === (vault || session.me.name))?.access;

export const owns = (vault) => accessTo(vault) === "own";
