// Small pieces that several screens share.

import { debounced, fill, h } from "../lib/dom.js";
import { month } from "../lib/format.js";
import { adjust, linkOpening, route } from "../lib/route.js";
import { labelled } from "./form.js";

const STATES = { superseded: "replaced" };
const TONES = {
  current: "good",
  accepted: "good",
  retracted: "bad",
  rejected: "bad",
  failed: "bad",
  outdated: "warn",
  superseded: "warn",
  draft: "warn",
  waiting: "warn",
};

export function heading(title, ...about) {
  return h("header.heading", {}, h("h1", { dir: "auto" }, title), h("p.about", {}, about));
}

export const section = (title, ...content) => h("section.section", {}, title && h("h2", {}, title), content);
export const badge = (state) => h("span.badge", { class: TONES[state] }, STATES[state] ?? state);
export const meta = (...items) =>
  h(
    "span.meta",
    {},
    items.filter(Boolean).map((item) => h("span", {}, item)),
  );

/** A link that opens an id in the panel. The shell marks the open one. */
export function opener(name, id, where, ...content) {
  // The view's parameters may have changed since the link was drawn.
  const onclick = ({ currentTarget }) => currentTarget.setAttribute("href", linkOpening(id, where));
  return h(`a.${name}`, { href: linkOpening(id, where), "data-opens": id, onclick }, content);
}

export function agentText(text) {
  return h("details.fold", {}, h("summary", {}, "The text that an agent gets"), h("pre.block", {}, text));
}

export function meter(share, tone = "") {
  const bar = h("i");
  bar.style.width = `${Math.max(0, Math.min(share, 1)) * 100}%`;
  return h("span.meter", { class: tone, "aria-hidden": "true" }, bar);
}

export function choice(label, options, value, choose) {
  const items = Object.entries(options).map(([key, text]) =>
    h("option", { value: key, selected: key === value }, text),
  );
  return h("select", { "aria-label": label, onchange: (event) => choose(event.target.value) }, items);
}

/** A choice of project that stands among a view's controls, though its options come only with the content. */
export function projectChoice(choose) {
  const place = h("span");
  return {
    emptied: () => fill(place),
    offer: (options, chosen) => place.firstChild || fill(place, choice("Project", options, chosen, choose)),
  };
}

export function dateField(label, value, choose) {
  // While a year is typed, the field passes through 0002, 0020 and 0202.
  const onchange = ({ target }) => target.validity.valid && choose(target.value);
  return labelled(label, dateInput({ value, onchange }));
}

export const dateInput = (more) => h("input", { type: "date", min: "1000-01-01", max: "9999-12-31", ...more });

/** It sets the parameter `q` of a view as one types. */
export function filterField(label, view, value) {
  const filter = debounced((q) => route().view === view && adjust({ q }));
  return h("input.grow", {
    type: "search",
    "aria-label": label,
    placeholder: "Filter by words",
    value,
    maxlength: 1000,
    oninput: ({ target }) => filter(target.value),
  });
}

/** For `paged`: each item's row, under a heading wherever a new month begins. */
export function byMonth(timeOf, row) {
  let last = null;
  return (item) => {
    const title = month(timeOf(item));
    const above = title === last ? [] : [h("li.group", {}, h("h2", {}, title))];
    last = title;
    return [...above, h("li", {}, row(item))];
  };
}
