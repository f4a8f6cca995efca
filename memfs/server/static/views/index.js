// The views by name. Each has `content(route)`, and may have `controls(route)`, which outlive a change of its parameters.

import { empty } from "../ui/states.js";
import { canvas } from "./canvas.js";
import { facts } from "./facts.js";
import { persona, scene } from "./pages.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { skill, skills } from "./skills.js";
import { tasks } from "./tasks.js";

const LISTS = new Map(Object.entries({ persona, facts, review, search, tasks, skills }));
const NAMED = new Map(Object.entries({ scenes: scene, tasks: canvas, skills: skill }));
const missing = { content: () => empty("warning", "There is no such page.", "Choose one from the menu, or search.") };

export const viewOf = ({ view, name }) => (name ? NAMED : LISTS).get(view) ?? missing;
