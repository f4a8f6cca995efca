// Stored text as nodes. `Code` in backticks is the only markup that is read, and it becomes text in an element.

import { h } from "./dom.js";

const LETTER = "[\\p{sc=Latin}\\p{sc=Cyrillic}\\p{sc=Greek}\\d]";
const MOST_MATCHES = 2000;
const NEAR = 240; // characters

export function prose(text, words = []) {
  return text.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", {}, found(part, words)) : found(part, words)));
}

/** The text with each of the words marked, in any case. */
export const found = (text, words) => marked(text, anyOf(words));

/** A pattern for any of the words, or null. With `whole`, not within a longer word of a script that has spaces. */
export function anyOf(words, { whole = false } = {}) {
  const wanted = words.filter(Boolean).sort((a, b) => b.length - a.length);
  if (!wanted.length) return null;
  const escaped = wanted.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const either = escaped.join("|").replace(/[iİı]/gi, "[iİı]"); // the flag `i` does not pair Turkish letters
  return new RegExp(whole ? `(?<!${LETTER}(?=${LETTER}))(${either})(?!(?<=${LETTER})${LETTER})` : `(${either})`, "iu");
}

export function marked(text, pattern) {
  if (!pattern) return text;
  // A long line of one letter would otherwise become a million elements.
  const parts = text.split(pattern, 200);
  const rest = text.slice(parts.join("").length);
  return [parts.map((part, at) => (at % 2 ? h("mark", {}, part) : part)), rest];
}

/** Where the match stands that has the most different ones just after it, if there is one. */
export function densest(text, pattern) {
  const matches = [];
  for (const match of pattern ? text.matchAll(new RegExp(pattern, "giu")) : []) {
    if (matches.push(match) === MOST_MATCHES) break;
  }
  const variety = ({ index }, at) => {
    const near = matches.slice(at, at + 20).filter((each) => each.index - index < NEAR);
    return new Set(near.map(([word]) => word.toLowerCase())).size;
  };
  const scores = matches.map(variety);
  return matches[scores.indexOf(Math.max(...scores))]?.index;
}

/** Without a terminal's colour codes. */
export const plain = (text) => text.replace(/\x1b\[[\d;]{0,40}m/g, "");

/** What comes before a span, the span, and what follows. The server counts code points, not UTF-16 units. */
export function splitAt(text, [start, end]) {
  const points = Array.from(text);
  return [points.slice(0, start), points.slice(start, end), points.slice(end)].map((part) => part.join(""));
}

export function head(text, most) {
  return text.length <= most ? text : `${text.slice(0, most).replace(/\s\S{0,20}$|[\ud800-\udbff]$/, "")} …`;
}

/** A line as a notice quotes it. */
export const named = (text) => `“${head(text, 120)}”`;

export function tail(text, most) {
  return text.length <= most ? text : `… ${text.slice(-most).replace(/^\S{0,20}\s|^[\udc00-\udfff]/, "")}`;
}
