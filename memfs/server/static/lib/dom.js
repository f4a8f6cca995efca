// The one way to build elements. A string child becomes a text node, so stored text is never parsed as markup.

/** `h("a.row", { href, onclick }, "text", child)`. Attributes and children that are null or false are left out. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  for (const [key, value] of Object.entries(attributes ?? {})) {
    if (!present(value)) continue;
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element.setAttribute(key, value === true ? "" : value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => present(child) && child !== ""));
  return element;
}

export function debounced(action, wait = 200) {
  let timer;
  const soon = (...values) => {
    clearTimeout(timer);
    timer = setTimeout(action, wait, ...values);
  };
  return Object.assign(soon, { cancel: () => clearTimeout(timer) });
}

const present = (value) => value !== null && value !== undefined && value !== false;
