// This is not a module, so that it runs before the first paint and the other theme never flashes.
try {
  document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "";
} catch {
  // Storage is switched off; the system's theme applies.
}
