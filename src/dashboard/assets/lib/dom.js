// Every node is made here. Strings only ever become text nodes, so an essay cannot become markup.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => void)>} Attributes */

/** Replaces an element's children. @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of /** @type {unknown[]} */ (children).flat(Infinity)) {
    if (child != null && child !== false) fragment.append(child instanceof Node ? child : String(child));
  }
  element.replaceChildren(fragment);
}

/** @param {Element} element @param {Attributes} attributes */
function assign(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.replace(/^on/, ''), value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} [attributes] @param {...Child} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  assign(element, attributes);
  fill(element, children);
  return element;
}

/** @param {string} tag @param {Attributes} [attributes] @param {...Child} children */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  assign(element, attributes);
  fill(element, children);
  return element;
}

/** One of the fixed parts of index.html. @param {string} id */
export const landmark = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

let lastId = 0;
export const uniqueId = () => `id-${++lastId}`;
