// Requests to /api. A hub's key travels in a header, never in an address.

import { announce } from "./events.js";
import { discard, store, stored } from "./stored.js";

export class Problem extends Error {
  constructor(status, message, hint = "") {
    super(message);
    Object.assign(this, { status, hint });
  }
}

export const keepKey = (key, lasting) => store("key", key, { lasting });

/** Whether there was one. */
export function forgetKey() {
  const had = Boolean(stored("key"));
  discard("key");
  return had;
}

/** `get(["trace", id], { vault })`. */
export const get = (path, params) => request(path, params);

export async function getAll(path, params) {
  const items = [];
  for (let offset = 0; offset !== null;) {
    const page = await get(path, { ...params, offset, limit: 1000 });
    items.push(...page.items);
    offset = page.next_offset;
  }
  return items;
}

/** A write always goes to the caller's own vault. */
export const post = (verb, body) => request(verb, {}, { method: "POST", body: JSON.stringify(body) });

export function queryOf(params = {}) {
  const given = Object.entries(params).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function request(path, params, options = {}) {
  const key = stored("key");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const address = `api/${[path].flat().map(encodeURIComponent).join("/")}${queryOf(params)}`;
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new Problem(0, "The server does not answer.", "Check that `memfs serve` is still running.");
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  const problem = body?.error
    ? new Problem(response.status, body.error, body.hint)
    : new Problem(response.status, `The server failed (${response.status}).`, "Its log has the cause.");
  if (problem.status === 401) announce("refused", problem);
  throw problem;
}
