// Stored text as nodes. `Code` in backticks is the only markup that is read, and it becomes text in an element.

import { h } from "./dom.js";

export function prose(text, words = []) {
  return text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", {}, found(part, words)) : found(part, words)));
}

/** The text with each of the words marked, in any case. */
export function found(text, words) {
  const wanted = words.filter(Boolean).sort((a, b) => b.length - a.length);
  if (!wanted.length) return text;
  const pattern = new RegExp(`(${wanted.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`, "i");
  // A long line of one letter would otherwise become a million elements.
  const parts = text.split(pattern, 200);
  const rest = text.slice(parts.join("").length);
  return [parts.map((part, at) => (at % 2 ? h("mark", {}, part) : part)), rest];
}

/** What comes before a span, the span, and what follows. The server counts code points, not UTF-16 units. */
export function splitAt(text, [start, end]) {
  const points = Array.from(text);
  return [points.slice(0, start), points.slice(start, end), points.slice(end)].map((part) => part.join(""));
}

export function head(text, most) {
  return text.length <= most ? text : `${text.slice(0, most).replace(/\s\S{0,20}$|[\ud800-\udbff]$/, "")} …`;
}

export function tail(text, most) {
  return text.length <= most ? text : `… ${text.slice(-most).replace(/^\S{0,20}\s|^[\udc00-\udfff]/, "")}`;
}
