// Stored text of any size, a page of lines at a time. The server does the grep, so nothing is fetched whole.

import { get } from "../lib/api.js";
import { debounced, fill, h } from "../lib/dom.js";
import { counted, number } from "../lib/format.js";
import { found, plain } from "../lib/text.js";
import { region } from "../ui/states.js";

const LINES = 200;

export async function reader(id, vault) {
  const host = h("div");
  const show = region(host);
  const restart = debounced(() => show(() => page([0]), { keep: true }));
  const grep = h("input.grow", {
    type: "search",
    "aria-label": "Find in the text",
    placeholder: "Find lines (a|b for either)",
    maxlength: 1000,
    oninput() {
      from.value = ""; // a jump to a match has set it, and a new search is meant for the whole text
      restart();
    },
  });
  const from = h("input.short", {
    type: "number",
    "aria-label": "From line",
    placeholder: "From line",
    min: 1,
    max: 1e11,
    oninput: restart,
  });

  /** `offsets` are those of the pages turned so far, as a page of very long lines holds fewer. */
  async function page(offsets) {
    const [words, start] = [grep.value, from.validity.valid && from.valueAsNumber];
    const { items, next_offset: next } = await get(["read", id], {
      vault,
      grep: words,
      lines: start ? `${start}-` : null,
      limit: LINES,
      offset: offsets.at(-1),
    });
    if (items.length === 0)
      return h("p.tally", { role: "status" }, words || start ? "No line matches." : "It is empty.");
    const turn = (label, to) =>
      h("button.button", { type: "button", onclick: () => show(() => page(to), { keep: true }) }, label);
    const extent = `${number(items[0].number)}–${number(items.at(-1).number)}`;
    return [
      h(
        "div.pager",
        {},
        h(
          "span.grow",
          { role: "status" },
          words ? `${counted(items.length, "matching line")}${next ? " on this page" : ""}` : `Lines ${extent}`,
        ),
        offsets.length > 1 && turn("Previous", offsets.slice(0, -1)),
        next !== null && turn("Next", [...offsets, next]),
      ),
      h(
        "div.lines",
        { role: "group", "aria-label": "Stored text" },
        items.map((each) => line(each, words)),
      ),
    ];
  }

  function line({ number: at, text }, words) {
    const jump = () => {
      [grep.value, from.value] = ["", Math.max(at - 5, 1)];
      restart();
    };
    const place = words
      ? h("button.place", { type: "button", "aria-label": `Show the text around line ${at}`, onclick: jump }, at)
      : h("span.place", {}, at);
    return h("div.line", {}, place, h("samp", {}, found(plain(text), words.split("|"))));
  }

  fill(host, await page([0]));
  return h("div.reader", {}, h("div.toolbar", {}, grep, from), host);
}
