// A message, a passage or a page, and the facts that were drawn from it; or a wiki's paragraph, with what it cites.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { prose } from "../lib/text.js";
import { meta, opener, section } from "../ui/parts.js";
import { chain, quote } from "./chain.js";
import { reader } from "./reader.js";

export async function evidence({ id, vault }) {
  const node = await get(["trace", id], { vault, up: true });
  if (node.layer === "wiki") return chain(await get(["trace", id], { vault }), vault, []);
  const place = node.path && h("span.path", {}, node.line ? `${node.path}:${node.line}` : node.path);
  const facts = node.children.filter(({ layer }) => layer === "fact");
  const row = (fact) =>
    h("li", {}, opener("row", fact.id, { vault }, h("span.text", { dir: "auto" }, prose(fact.text))));
  return [
    meta(node.label, place),
    /^[ed]-/.test(id) ? quote(node, 4000) : await reader(id, vault),
    facts.length > 0 && section("Facts drawn from it", h("ul.rows", {}, facts.map(row))),
  ];
}
