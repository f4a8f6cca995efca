// A hub's front door.

import { forgetKey, get, keepKey } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { prose } from "../lib/text.js";

export function signIn(refusal, enter) {
  const key = h("input", {
    id: "key",
    type: "password",
    required: true,
    autocomplete: "current-password",
    placeholder: "memfs_key_…",
    "aria-describedby": "key-problem",
  });
  const lasting = h("input", { type: "checkbox" });
  const problem = h("p.problem", { id: "key-problem", role: "alert" }, refusal && `${refusal.message} ${refusal.hint}`);

  async function submit(event) {
    event.preventDefault();
    const typed = key.value.trim();
    if (!/^memfs_key_\w+$/.test(typed))
      return fill(problem, prose("That is no hub key. One begins with `memfs_key_`."));
    keepKey(typed, lasting.checked);
    try {
      await get("me");
      return enter();
    } catch (error) {
      forgetKey();
      key.select();
      return fill(problem, prose(`${error.message} ${error.hint}`));
    }
  }

  return h(
    "main.signin",
    {},
    h(
      "form",
      { onsubmit: submit },
      h("img", { src: "static/icon.svg", alt: "", width: 40, height: 40 }),
      h("h1", {}, "Sign in to memfs"),
      h("p.about", {}, prose("This hub needs your key. Its operator issues keys with `memfs team`.")),
      h("label", { for: "key" }, "Key"),
      key,
      problem,
      h("label.check", {}, lasting, "Stay signed in on this device"),
      h("button.button.primary", {}, "Sign in"),
    ),
  );
}
