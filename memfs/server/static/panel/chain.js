// A trace as a chain of links, from a page's line down to the words that were said.

import { fill, h } from "../lib/dom.js";
import { capital, number } from "../lib/format.js";
import { linkTo } from "../lib/route.js";
import { head, prose, splitAt, tail } from "../lib/text.js";
import { icon } from "../ui/icons.js";
import { opener } from "../ui/parts.js";

const AROUND = 220; // characters shown on each side of a quote, until one asks for all
const FIRST_LINKS = 9; // a fact that is said often has hundreds
const LAYERS = {
  persona: ["Persona", "persona"],
  scene: ["Scene", "scene"],
  fact: ["Fact", "fact"],
  event: ["Message", "message"],
  step: ["Step", "step"],
  output: ["Output", "step"],
  note: ["Note", "scene"],
  page: ["Page", "scene"],
  wiki: ["Wiki", "scene"],
  source: ["Source", "step"],
  edge: ["Not shared", "lock"],
};

export const flattened = (node) => [node, ...node.children.flatMap(flattened)];

export function chain(tree, vault, scenes) {
  const nodes = flattened(tree);
  // A line of a page repeats its fact's words, which stand above the chain already.
  const repeats = (node) => node.text === tree.text && /^[fp]-/.test(node.id);
  const quoting = new Map(
    nodes.filter(({ layer }) => layer === "fact").flatMap((fact) => flattened(fact).map((node) => [node, fact.id])),
  );
  const links = (some) =>
    some.map((node) =>
      link(
        node,
        vault,
        repeats(node),
        quoting.get(node),
        scenes.find(({ path }) => path === node.path),
      ),
    );
  const rest = nodes.slice(FIRST_LINKS);
  const list = h("ol.chain", { tabindex: -1 }, links(nodes.slice(0, FIRST_LINKS)));
  const expand = ({ target }) => {
    list.append(...links(rest));
    list.focus({ preventScroll: true });
    target.remove();
  };
  return [
    list,
    rest.length > 0 && h("button.button.more", { type: "button", onclick: expand }, `Show ${number(rest.length)} more`),
  ];
}

function link(node, vault, repeats, fact, scene) {
  const [name, symbol] = LAYERS[node.layer] ?? [capital(node.layer), "scene"];
  return h(
    "li",
    { "data-layer": node.layer },
    h("span.bead", {}, icon(symbol)),
    h(
      "p.link-head",
      {},
      h("strong", {}, name),
      node.label && h("span", {}, node.label),
      scene && sceneLink(scene, vault),
    ),
    !repeats && node.text && quote(node),
    node.notes.map((note) => h("p.remark", {}, prose(capital(note)))),
    h(
      "p.link-foot",
      {},
      node.path && h("span.path", {}, node.line ? `${node.path}:${node.line}` : node.path),
      node.layer === "output" && opener("link", node.id, { vault }, "Open the output"),
      ["event", "step"].includes(node.layer) && node.path && inContext(node.id, { vault, mark: fact }),
    ),
  );
}

export const inContext = (id, where) => opener("link", id, { ...where, as: "conversation" }, "Read the conversation");

const sceneLink = ({ id, title }, vault) => h("a.link", { href: linkTo("scenes", id, { vault }) }, title);

export function quote({ text, span, layer }, most = 2 * AROUND) {
  if (layer === "edge") return h("p.edge", {}, text);
  const [before, quoted, after] = span ? splitAt(text, span) : ["", "", text];
  const block = h("blockquote", { dir: "auto", class: ["step", "output", "source"].includes(layer) && "mono" });
  const draw = (start, end) => fill(block, start, quoted && h("mark", {}, quoted), end);
  const shortened = [tail(before, AROUND), head(after, span ? AROUND : most)];
  const expand = ({ target }) => {
    draw(before, after);
    block.tabIndex = -1;
    block.focus({ preventScroll: true });
    target.remove();
  };
  const cut = shortened[0] !== before || shortened[1] !== after;
  return [draw(...shortened), cut && h("button.plain", { type: "button", onclick: expand }, "Show all of it")];
}
