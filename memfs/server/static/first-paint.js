// A module would run after the first paint, and the page would flash in the system's theme.
try {
  document.documentElement.dataset.theme = localStorage.getItem("memfs.theme") ?? "auto";
} catch {
  // Storage is blocked, so no theme was chosen.
}
