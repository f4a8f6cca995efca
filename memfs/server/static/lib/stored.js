// The browser's storage. Where it is blocked, a value lasts as long as the page.

const held = new Map();
const PLACES = ["sessionStorage", "localStorage"];

export function stored(name) {
  const found = PLACES.map((place) => attempt(() => window[place].getItem(`memfs.${name}`)));
  return held.get(name) ?? found.find(Boolean) ?? null;
}

export function store(name, value, { lasting }) {
  try {
    window[lasting ? "localStorage" : "sessionStorage"].setItem(`memfs.${name}`, value);
  } catch {
    held.set(name, value);
  }
}

/** Only where it has this value, since another tab may have stored its own. */
export function discard(name, value) {
  held.delete(name);
  for (const place of PLACES) {
    attempt(() => window[place].getItem(`memfs.${name}`) === value && window[place].removeItem(`memfs.${name}`));
  }
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
