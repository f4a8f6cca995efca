// The turns of a conversation. Tool calls and their outputs fold into one line between the messages.

import { fill, h } from "../lib/dom.js";
import { capital, clock, counted, day } from "../lib/format.js";
import { densest, head, marked, plain, tail } from "../lib/text.js";
import { badge, opener } from "../ui/parts.js";

const SHELL_ARGUMENTS = ["command", "description", "timeout"];
const ROOM = { message: 1400, step: 320 }; // characters shown until one asks for all
const KINDS = { summary: "summary", statement: "remembered", edit: "edit", commit: "commit", note: "document" };

const isStep = ({ kind }) => kind === "tool_call" || kind === "tool_result";

/** `look` has the `vault`, the `pattern` to mark, the `focus` (a turn's id), and what stands `below` that one. */
export function turnRows(turns, look) {
  const groups = [];
  for (const turn of turns) {
    if (isStep(turn) && groups.length > 0 && isStep(groups.at(-1)[0])) groups.at(-1).push(turn);
    else groups.push([turn]);
  }
  return groups.map((group) => h("li", {}, isStep(group[0]) ? steps(group, look) : row(group[0], look)));
}

function steps(turns, look) {
  const calls = turns.filter(({ kind }) => kind === "tool_call");
  const failures = turns.filter(({ failed }) => failed).length;
  const tools = [...new Set(turns.map(({ tool }) => tool).filter(Boolean))].join(", ");
  const about = [counted(Math.max(calls.length, turns.length - calls.length), "step"), head(tools, 60)];
  return h(
    "details.steps-between",
    { open: turns.some(({ id }) => id === look.focus) },
    h("summary", {}, [...about, failures > 0 && `${failures} failed`].filter(Boolean).join(" · ")),
    turns.map((turn) => row(turn, look)),
  );
}

function row(turn, { vault, pattern, focus, below }) {
  const { id, role, kind, speaker, time, text, amended, tool, failed, node_id } = turn;
  const who = kind === "tool_call" ? (tool ?? "Tool") : kind === "tool_result" ? "Output" : capital(speaker);
  const how = !isStep(turn) && (tool ?? KINDS[kind]);
  const shown = plain(kind === "tool_call" ? commandOf(text) : text);
  return h(
    "article.turn",
    { "data-role": isStep(turn) ? "tool" : role, class: id === focus && "focus" },
    h(
      "p.link-head",
      {},
      h("strong", {}, who),
      how && h("span", {}, how),
      !isStep(turn) && h("span", {}, `${day(time)} ${clock(time)}`),
      amended && badge("amended"),
      failed && badge("failed"),
      node_id && opener("link", node_id, { vault }, "Open the output"),
    ),
    excerpt(shown, pattern, ROOM[isStep(turn) ? "step" : "message"] * (id === focus ? 2 : 1), failed),
    id === focus && below,
  );
}

/** A long text is cut around most of its marked words, or else a failure at its end. `data-reveal` is at that place. */
function excerpt(text, pattern, room, failed) {
  const at = densest(text, pattern) ?? (failed ? text.length : 0);
  const [before, after] = [text.slice(0, at), text.slice(at)];
  const block = h("p.words", { dir: "auto" });
  const draw = (start, rest) =>
    fill(block, marked(start, pattern), h("span", { "data-reveal": true }), marked(rest, pattern));
  const start = text.length <= room ? before : tail(before, room / 2);
  const rest = head(after, Math.max(room - start.length, room / 2));
  const expand = ({ target }) => {
    draw(before, after).tabIndex = -1;
    block.focus({ preventScroll: true });
    target.remove();
  };
  const cut = start !== before || rest !== after;
  return [draw(start, rest), cut && h("button.plain", { type: "button", onclick: expand }, "Show all of it")];
}

/** A shell call reads better as its command, and any other as indented JSON. */
export function commandOf(call) {
  try {
    const given = JSON.parse(call);
    return typeof given.command === "string" && Object.keys(given).every((name) => SHELL_ARGUMENTS.includes(name))
      ? given.command
      : JSON.stringify(given, null, 2);
  } catch {
    return call;
  }
}
