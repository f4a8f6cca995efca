// Line icons on a grid of 16.

const SVG = "http://www.w3.org/2000/svg";
const RING = "M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0";
const PATHS = {
  persona: "M10.6 5.2a2.6 2.6 0 1 1-5.2 0 2.6 2.6 0 0 1 5.2 0M2.8 13.6c.6-2.3 2.6-3.4 5.2-3.4s4.6 1.1 5.2 3.4",
  scene: "M3.5 2h6l3 3v9h-9zM6 8h4M6 11h4",
  fact: "M6 4h7.5M6 8h7.5M6 12h7.5M2.7 4h.1M2.7 8h.1M2.7 12h.1",
  review: "M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.5l1 1.6h3l1-1.6H14",
  task: "M2.5 2.5h6v4h-6zM7.5 9.5h6v4h-6zM4.5 6.5v5h3",
  skill: "M9 1.8L3.5 9h4L7 14.2 12.5 7h-4z",
  message: "M2.5 3h11v8h-6l-3 2.5V11h-2z",
  step: "M3 4.5L6.5 8 3 11.5M8.5 12H13",
  wiki: "M8 4.2C6.7 3 4.6 2.8 2 3v9.5c2.6-.2 4.7 0 6 1.2 1.3-1.2 3.4-1.4 6-1.2V3c-2.6-.2-4.7 0-6 1.2v9.5",
  code: "M5.2 4.5L1.8 8l3.4 3.5M10.8 4.5L14.2 8l-3.4 3.5M9 3L7 13",
  writer: "M2.5 13.5l.7-3.2 7.7-7.7 2.5 2.5-7.7 7.7zM9.4 4.1l2.5 2.5",
  team: "M8.2 5.5a2.2 2.2 0 1 1-4.4 0 2.2 2.2 0 0 1 4.4 0M1.5 13c.5-2 2.2-3 4.5-3s4 1 4.5 3M10.5 3.4a2.2 2.2 0 0 1 0 4.2M12 10.3c1.3.4 2.1 1.3 2.5 2.7",
  search: "M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.4 10.4L14 14",
  lock: "M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2",
  up: "M3.5 10L8 5.5l4.5 4.5",
  down: "M3.5 6L8 10.5 12.5 6",
  close: "M4 4l8 8M12 4l-8 8",
  menu: "M2.5 4h11M2.5 8h11M2.5 12h11",
  passed: "M3.2 8.5l3.2 3.2 6.4-7.2",
  failed: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  plain: "M3.5 8h9M9 4.5L12.5 8 9 11.5",
  warning: `${RING}M8 5v3.5M8 11v.1`,
  auto: `${RING}M8 2v12M10 3v10M12 4.5v7`,
  light:
    "M10.7 8a2.7 2.7 0 1 1-5.4 0 2.7 2.7 0 0 1 5.4 0M8 1.5v1M8 13.5v1M1.5 8h1M13.5 8h1M3.4 3.4l.7.7M11.9 11.9l.7.7M3.4 12.6l.7-.7M11.9 4.1l.7-.7",
  dark: "M13.5 9.5a5.7 5.7 0 1 1-7-7 5 5 0 0 0 7 7",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
