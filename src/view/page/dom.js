// Creates and updates DOM elements. Strings are inserted as text nodes, so text from a model is never parsed as markup.

/** @typedef {Node | string | null | undefined | false} Child A falsy child is skipped. */
/** @typedef {Record<string, string | number>} Attributes */

/** @template {Element} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function populateElement(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function createHtml(tag, attributes = {}, children = []) {
  return populateElement(document.createElement(tag), attributes, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function createSvg(tag, attributes = {}, children = []) {
  return populateElement(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Child[]} children @param {() => void} onClick */
export function createButton(children, onClick, className = "list-item") {
  const button = createHtml("button", { class: className }, children);
  button.addEventListener("click", onClick);
  return button;
}

/** @param {string[]} headers @param {HTMLElement[]} rows */
export function createTable(headers, rows) {
  const headerCells = headers.map((header) => createHtml("th", {}, [header]));
  return createHtml("table", {}, [headers.length > 0 && createHtml("tr", {}, headerCells), ...rows]);
}

/** @param {Child[]} values */
export function createRow(values, className = "") {
  const cells = values.map((value) => createHtml("td", {}, [value]));
  return createHtml("tr", { class: className }, cells);
}

/**
 * Returns the element with `id`. Its type is HTMLInputElement, which has every member that the page uses.
 * @param {string} id
 */
export function getElement(id) {
  return /** @type {HTMLInputElement} */ (document.getElementById(id));
}

/** @param {string} id @param {Child[]} children */
export function setChildren(id, children) {
  getElement(id).replaceChildren();
  populateElement(getElement(id), {}, children);
}

/** Returns the text of the search field, trimmed and in lower case. */
export function getSearchQuery() {
  return getElement("search").value.trim().toLowerCase();
}

export function showTestPanel() {
  /** @type {HTMLElement} */ (document.querySelector("footer")).hidden = false;
}
