// Every node is made here. Strings only ever become text nodes, so an essay cannot become markup.

/** @typedef {Node | string | number | null | undefined | false} Leaf */
/** @typedef {Leaf | Children} Child */
/** @typedef {{[index: number]: Child, length: number}} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: Event) => void)>} Attributes */

/** Replaces an element's children. @param {Element} element @param {...Child} children */
export function fill(element, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of /** @type {unknown[]} */ (children).flat(Infinity)) {
    if (child != null && child !== false && child !== '') fragment.append(child instanceof Node ? child : String(child));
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

/** For ids that the server keeps. `crypto.randomUUID` is missing on plain HTTP. @param {number} bytes */
export const randomToken = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, '0')).join('');

/** Replaces what is inside `root`, and puts the focus and the caret back on the control that had them. @param {HTMLElement} root @param {() => void} replace */
export function keepingFocus(root, replace) {
  /** @param {Element} control */
  const identity = (control) => `${control.tagName} ${control.getAttribute('name') ?? control.textContent}`;
  const controls = () => /** @type {HTMLInputElement[]} */ ([...root.querySelectorAll('input, textarea, select, button, a, summary')]);
  const summaries = () => [...root.querySelectorAll('summary')];
  const before = controls().find((control) => control === document.activeElement);
  const opened = summaries().filter((summary) => summary.closest('details')?.open).map(identity);
  replace();
  for (const summary of summaries()) {
    if (opened.includes(identity(summary))) summary.closest('details')?.setAttribute('open', '');
  }
  if (!before) return;
  const after = controls().find((control) => identity(control) === identity(before));
  (after ?? root).focus({ preventScroll: true });
  if (after && before.selectionStart != null) after.setSelectionRange(before.selectionStart, before.selectionEnd);
}
