// The views by name. Each has `content(route)`, and may have `controls(route)`, which outlive a change of its parameters.

import { team } from "../team/index.js";
import { empty } from "../ui/states.js";
import { canvas } from "./canvas.js";
import { code } from "./code.js";
import { conversations } from "./conversations.js";
import { facts } from "./facts.js";
import { page, persona, scene, wiki, wikis } from "./pages.js";
import { review } from "./review.js";
import { search } from "./search.js";
import { skill, skills } from "./skills.js";
import { tasks } from "./tasks.js";
import { writer } from "./writer.js";

const LISTS = new Map(
  Object.entries({ persona, facts, conversations, review, wiki: wikis, search, tasks, skills, code, writer, team }),
);
const NAMED = new Map(Object.entries({ scenes: scene, wiki, pages: page, tasks: canvas, skills: skill, team }));
const missing = { content: () => empty("warning", "There is no such page.", "Choose one from the menu, or search.") };

export const viewOf = ({ view, name }) => (name ? NAMED : LISTS).get(view) ?? missing;
