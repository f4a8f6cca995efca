// A hub's key. A page holds one account's memory, so it starts over when another tab takes its key away or swaps it.

import { discard, store, stored } from "./stored.js";

const tabs = new BroadcastChannel("memfs");
let own = stored("key");

/** This page's key, or null. */
export function currentKey() {
  if (stored("key") === own) return own;
  startOver();
  return null;
}

export function keepKey(key, lasting) {
  store("key", key, { lasting });
  own = stored("key");
}

/** Whether there was one. */
export function forgetKey() {
  const had = Boolean(own);
  discard("key", own);
  own = stored("key");
  return had;
}

/** In every tab that has this key, however each came by it. */
export function signOut() {
  tabs.postMessage(own);
  leave();
}

function leave() {
  discard("key", own);
  startOver();
}

/** Nothing of the vault stays in the page, or in its address. */
function startOver() {
  document.body.replaceChildren();
  if (own) history.replaceState(null, "", "#/");
  location.reload();
}

tabs.onmessage = ({ data }) => data === own && leave();
addEventListener("storage", currentKey);
addEventListener("pageshow", currentKey); // one that the browser kept for Back has heard nothing meanwhile
