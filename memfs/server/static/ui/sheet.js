// A page as it is written: facts, summaries and paragraphs with their citations, and a person's own Markdown.

import { h } from "../lib/dom.js";
import { linkTo } from "../lib/route.js";
import { prose } from "../lib/text.js";
import { opener, section } from "./parts.js";

const IN_THE_PANEL = /^[efpnrgd]-[0-9a-z]{12}$/;
const TAGS = { code: "code", strong: "strong", em: "em", struck: "s" };
const DEEPEST = 6;

export const sheet = ({ sections }, vault) =>
  sections.map(({ heading, lines }) =>
    section(
      heading,
      lines.map((each) => indented(line(each, vault), each.depth - each.bullet)),
    ),
  );

function indented(element, depth) {
  if (depth > 0) element.style.marginLeft = `${Math.min(depth, DEEPEST) * 1.4}rem`;
  return element;
}

function line({ id, text, bullet, struck, label, kind, marker, runs, rows, cites }, vault) {
  if (kind === "code") return h("pre.block", { tabindex: 0 }, text);
  if (kind === "table") return table(rows, vault);
  if (id && runs.length === 0) {
    const words = h(struck ? "s.text" : "span.text", { dir: "auto" }, prose(text));
    if (bullet || label) return opener("row", id, { vault }, words, h("span.aside", {}, label));
    const numbered = cites.map(({ text, link }, at) => cite(link, at + 1, vault, text));
    return h("div.summary", {}, opener("row", id, { vault }, words), citations("Written from", numbered));
  }
  const cited = cites.map(({ text, link }) => cite(link, text, vault));
  const words = [styled(runs, vault), citations("", cited)];
  if (bullet) return h("div.paragraph.listed", { dir: "auto" }, sign(marker, text), h("span", {}, words));
  return h(kind === "quote" ? "blockquote.paragraph" : "p.paragraph", { dir: "auto" }, words);
}

function sign(marker, text) {
  if (!marker.startsWith("[")) return h("span.sign", {}, marker || "•");
  return h(
    "span.sign",
    {},
    h("input", { type: "checkbox", disabled: true, checked: marker === "[x]", "aria-label": text }),
  );
}

const citations = (label, links) => links.length > 0 && h("span.cites", {}, label, links);

function cite(id, label, vault, title) {
  const link = opener("cite", id, { vault }, label);
  if (title) Object.assign(link, { title, ariaLabel: `Source ${label}` });
  return link;
}

function table([header, ...body], vault) {
  const row = (cells, tag) =>
    h(
      "tr",
      {},
      cells.map((cell) => h(tag, { dir: "auto" }, styled(cell, vault))),
    );
  const rest = body.map((cells) => row(cells, "td"));
  return h("div.table", { tabindex: 0 }, h("table", {}, h("thead", {}, row(header, "th")), h("tbody", {}, rest)));
}

const styled = (runs, vault) =>
  runs.map(({ text, style, link }) => {
    const words = style ? h(TAGS[style], {}, text) : text;
    if (!link) return words;
    if (!IN_THE_PANEL.test(link)) return h("a.link", { href: linkTo("pages", link) }, words);
    return opener("link", link, { vault }, link[0] === "n" && link.startsWith(text) ? "output" : words);
  });
