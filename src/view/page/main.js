// Starts the viewer that fits the embedded data, and installs the global keyboard shortcuts.
// page.cpp concatenates the modules and drops each line that starts with `import`. An import must therefore fit on one
// line, and a top-level name must be unique across the modules.

import { getElement } from "./dom.js";
import { LiveSession } from "./live.js";
import { DiagramViewer } from "./picture.js";
import { GraphViewer } from "./viewer.js";

const pageData = JSON.parse(getElement("data").textContent ?? "");
const session = pageData.live
  ? new LiveSession(pageData.machine)
  : { viewer: pageData.pictures ? new DiagramViewer(pageData) : new GraphViewer(pageData) };

function toggleTheme() {
  const scheme = document.documentElement.style.colorScheme;
  const isDark = scheme === "" ? matchMedia("(prefers-color-scheme: dark)").matches : scheme === "dark";
  document.documentElement.style.colorScheme = isDark ? "light" : "dark";
}

getElement("theme").onclick = toggleTheme;
document.onkeydown = (event) => {
  if (event.key === "Escape") {
    session.viewer?.clearSelection();
    getElement("filters").removeAttribute("open");
    getElement("canvas").focus();
  }
  if (document.activeElement?.matches("input, textarea, select") || event.ctrlKey || event.metaKey) return;
  if (event.key === "t") toggleTheme();
  if (event.key !== "/") return;
  event.preventDefault();
  getElement("search").focus();
};
getElement("canvas").focus();
