// Builds elements. Strings become text nodes, so no name or note is ever read as markup.

/** @typedef {Record<string, string | number | boolean | undefined>} Attributes */
/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Attributes} attributes False and undefined leave an attribute out.
 * @param {Child[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false && value !== undefined) element.setAttribute(name, String(value));
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes = {}, ...children) =>
  filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes?: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const ICONS = {
  play: "M8 4l13 8-13 8z",
  pause: "M6 5h4v14H6zM14 5h4v14h-4z",
  back: "M15 4l2 2-6 6 6 6-2 2-8-8z",
  forward: "M9 4L7 6l6 6-6 6 2 2 8-8z",
  earlier: "M5 5h3v14H5zM19 5v14L9 12z",
  later: "M16 5h3v14h-3zM5 5v14l10-7z",
  screen: "M4 4h6v2H6v4H4zM14 4h6v6h-2V6h-4zM4 14h2v4h4v2H4zM18 14h2v6h-6v-2h4z",
};

/** @type {(button: HTMLElement, icon: keyof typeof ICONS, label: string) => void} */
export function dressButton(button, icon, label) {
  button.title = button.ariaLabel = label;
  button.querySelector("path")?.setAttribute("d", ICONS[icon]);
}

/** @type {(icon: keyof typeof ICONS, label: string, action: () => void) => HTMLElement} */
export function iconButton(icon, label, action) {
  const picture = svg("svg", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path"));
  const button = html("button", { type: "button", class: `icon ${icon}` }, picture);
  dressButton(button, icon, label);
  button.addEventListener("click", action);
  return button;
}

/** @type {(root: HTMLElement, ...words: Child[]) => void} */
export function showNotice(root, ...words) {
  root.replaceChildren(html("p", { class: "notice", role: "status" }, ...words));
}

/** @param {string} url */
export async function fetchJson(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(20_000) });
  if (!response.ok) throw new Error(`the arena answered ${response.status}`);
  return response.json();
}
