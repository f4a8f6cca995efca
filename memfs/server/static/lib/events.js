// What the parts tell each other: `changed` (a write), `adjusted` (the address, in place), `refused` (the key).

const bus = new EventTarget();

export const announce = (name, detail) => bus.dispatchEvent(new CustomEvent(name, { detail }));
export const listen = (name, react) => bus.addEventListener(name, (event) => react(event.detail));
