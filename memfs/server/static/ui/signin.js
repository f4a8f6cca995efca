// A hub's front door.

import { tryKey } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { keepKey } from "../lib/key.js";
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
  const problem = h("p.problem", { id: "key-problem", role: "alert" }, refusal?.told);

  async function submit(event) {
    event.preventDefault();
    const typed = key.value.trim();
    if (!/^memfs_key_\w+$/.test(typed))
      return fill(
        problem,
        prose("That is no hub key. One begins with `memfs_key_`, and has only letters and digits after that."),
      );
    try {
      await tryKey(typed);
      keepKey(typed, lasting.checked);
      return enter();
    } catch (error) {
      key.select();
      return fill(problem, prose(error.told));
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
      h("p.about", {}, "This hub needs your key. Your team's admin or the hub's operator gave it to you."),
      h("label", { for: "key" }, "Key"),
      key,
      problem,
      h("label.check", {}, lasting, "Stay signed in on this device"),
      h("button.button.primary", {}, "Sign in"),
    ),
  );
}
