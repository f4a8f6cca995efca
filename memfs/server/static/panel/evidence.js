// A passage or a page, and the facts that were drawn from it; or a wiki's paragraph, with what it cites.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { capital } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { prose } from "../lib/text.js";
import { meta, opener, section } from "../ui/parts.js";
import { chain, quote } from "./chain.js";
import { conversation } from "./conversation.js";
import { reader } from "./reader.js";

export async function evidence(open) {
  const { id, vault } = open;
  const node = await get(["trace", id], { vault, up: true });
  if (node.layer === "event") return conversation(open);
  const inVault = node.layer !== "source" && node.path;
  const page = inVault && h("a.link", { href: linkTo("pages", node.path, { vault }) }, "Open the page");
  if (node.layer === "wiki") return [meta(page), chain(await get(["trace", id], { vault }), vault, [])];
  const place = node.path && h("span.path", {}, node.line ? `${node.path}:${node.line}` : node.path);
  const facts = node.children.filter(({ layer }) => layer === "fact");
  const row = (fact) =>
    h("li", {}, opener("row", fact.id, { vault }, h("span.text", { dir: "auto" }, prose(fact.text))));
  return [
    meta(node.label, place, page),
    /^[ed]-/.test(id) ? quote(node, 4000) : await reader(id, vault),
    node.notes.map((note) => h("p.remark", {}, capital(note))),
    facts.length > 0 && section("Facts drawn from it", h("ul.rows", {}, facts.map(row))),
  ];
}
