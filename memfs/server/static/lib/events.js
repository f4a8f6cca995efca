// What the parts tell each other: `changed` (a write), `adjusted` (the address, in place), `refused` (the key).

const listeners = new Map();

/** It resolves once every listener has finished. */
export const announce = (name, detail) => Promise.all((listeners.get(name) ?? []).map((react) => react(detail)));
export const listen = (name, react) => listeners.set(name, [...(listeners.get(name) ?? []), react]);
