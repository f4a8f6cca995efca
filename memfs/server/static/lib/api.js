// Requests to /api. A hub's key travels in a header, never in an address.

import { announce } from "./events.js";
import { currentKey } from "./key.js";

// These are served under /api/dashboard, which is not promised to other programs.
const OWN = "code conversations dismiss injections mute muted pages projects review shareable writer".split(" ");
// The server's hints are written for programs and for the command line.
const TECHNICAL = /`memfs |\/api\/|\/openapi|Authorization/;
const HINTS = { 404: "It may have been removed, or its link may be mistyped." };
const BAD_KEY = ["This key is unknown or revoked.", "Check that you copied all of it, or ask for a new one."];

export class Problem extends Error {
  constructor(status, message, hint = "") {
    super(message);
    Object.assign(this, { status, hint, told: `${message} ${hint}`.trim() });
  }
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

/** Whether a key opens an account. It throws if not. */
export const tryKey = (key) => request("me", {}, {}, key);

/** A write always goes to the caller's own vault. */
export const post = (verb, body) => request(verb, {}, { method: "POST", body: JSON.stringify(body) });

export function queryOf(params = {}) {
  const given = Object.entries(params).filter(([, value]) => value !== null && value !== undefined && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

async function request(path, params, options = {}, key = currentKey()) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const steps = [path].flat().map(encodeURIComponent);
  const address = `api/${OWN.includes(steps[0]) ? "dashboard/" : ""}${steps.join("/")}${queryOf(params)}`;
  const response = await fetch(address, { ...options, headers }).catch(() => {
    throw new Problem(0, "The server does not answer.", "Check that `memfs serve` is still running.");
  });
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  const problem = problemOf(response.status, body);
  if (problem.status === 401) announce("refused", problem);
  throw problem;
}

function problemOf(status, body) {
  if (status === 401) return new Problem(status, ...BAD_KEY);
  if (!body?.error) return new Problem(status, `The server failed (${status}).`, "Its log has the cause.");
  return new Problem(status, body.error, status < 500 && TECHNICAL.test(body.hint) ? HINTS[status] : body.hint);
}
