// The address is the state: `#/VIEW/NAME?vault=…&open=ID`. So every screen has a link, and Back works.

import { queryOf } from "./api.js";
import { announce } from "./events.js";

const CLOSED = { open: null, in: null, steps: null, as: null, mark: null };

/** `params` are the view's own, and `panel` says what is open beside it. */
export function route() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const [view, ...rest] = path.split("/");
  const { open, in: holder, steps, as, mark, ...params } = Object.fromEntries(new URLSearchParams(query));
  const panel = open ? { id: open, vault: holder ?? params.vault, steps, as, mark } : null;
  return { view: view || "persona", name: decoded(rest.join("/")), params, panel };
}

/** The address of another view of the same vault. */
export function linkTo(view, name = "", params = {}) {
  const path = name ? `${view}/${encodeURIComponent(name)}` : view;
  return `#/${path}${queryOf({ vault: route().params.vault, ...params })}`;
}

/** The address of this view with an id open beside it. */
export function linkOpening(id, { vault, steps, as, mark } = {}) {
  return changed({ open: id, in: vault === route().params.vault ? null : vault, steps, as, mark });
}

export const linkClosing = () => changed(CLOSED);

/** Change the view's parameters without adding to the browser's history. */
export function adjust(params) {
  history.replaceState(null, "", changed(params));
  announce("adjusted");
}

/** The route, with the vault written into the address if none is. Sent to a teammate, it then opens the same page. */
export function routeIn(vault) {
  if (!route().params.vault) history.replaceState(null, "", changed({ vault }));
  return route();
}

function changed(params) {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return `#${path || "/"}${queryOf({ ...Object.fromEntries(new URLSearchParams(query)), ...params })}`;
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
