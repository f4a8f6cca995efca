// The browser's storage, which may be blocked. Then a value lasts as long as the page.

const held = new Map();
const PLACES = ["sessionStorage", "localStorage"];

export function stored(name) {
  const found = PLACES.map((place) => attempt(() => window[place].getItem(`memfs.${name}`)));
  return found.find(Boolean) ?? held.get(name) ?? null;
}

export function store(name, value, { lasting }) {
  discard(name);
  held.set(name, value);
  attempt(() => window[lasting ? "localStorage" : "sessionStorage"].setItem(`memfs.${name}`, value));
}

export function discard(name) {
  held.delete(name);
  for (const place of PLACES) attempt(() => window[place].removeItem(`memfs.${name}`));
}

function attempt(action) {
  try {
    return action();
  } catch {
    return null;
  }
}
