// Light, dark, or as the system has it.

import { fill, h } from "../lib/dom.js";
import { store } from "../lib/stored.js";
import { icon } from "./icons.js";

const THEMES = ["auto", "light", "dark"];

export function themeButton() {
  const { dataset } = document.documentElement;
  const button = h("button.tool", { type: "button", onclick: next });

  function next() {
    dataset.theme = THEMES[(THEMES.indexOf(dataset.theme) + 1) % THEMES.length];
    store("theme", dataset.theme, { lasting: true });
    draw();
  }

  function draw() {
    const theme = THEMES.includes(dataset.theme) ? dataset.theme : "auto";
    button.title = `Theme: ${theme}`;
    button.setAttribute("aria-label", button.title);
    return fill(button, icon(theme));
  }

  return draw();
}
