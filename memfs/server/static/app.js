// Starts the dashboard: learns who is asking, and then keeps the screen in step with the address.

import { listen } from "./lib/events.js";
import { forgetKey } from "./lib/key.js";
import { route, routeIn } from "./lib/route.js";
import { loadSession, session } from "./lib/session.js";
import { createShell } from "./ui/shell.js";
import { signIn } from "./ui/signin.js";
import { failure } from "./ui/states.js";

const root = document.getElementById("app");
let shell = null;

async function start() {
  try {
    await loadSession();
    shell = createShell();
    root.replaceChildren(shell.element);
    follow();
  } catch (error) {
    if (error.status === 401) askForKey(forgetKey() ? error : null);
    else root.replaceChildren(failure(error, start));
  }
}

const follow = () => shell?.show(session.me.hub ? routeIn(session.me.name) : route());

function askForKey(error) {
  shell = null;
  document.title = "Sign in · memfs";
  document.getElementById("toasts").replaceChildren();
  root.replaceChildren(signIn(error, start));
  root.querySelector("input").focus();
}

listen("refused", (error) => {
  if (!shell) return;
  forgetKey();
  askForKey(error);
});
listen("adjusted", () => shell?.show(route(), { adjusted: true }));
listen("changed", () => shell?.refresh());
addEventListener("hashchange", follow);
addEventListener("keydown", (event) => shell?.press(event));
// People come back from their editor, and the files may have changed.
addEventListener("focus", () => shell?.refresh({ ifChanged: true }));
start();
