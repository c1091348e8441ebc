// A text with marks that can be opened, and stretches that can be lit.
/** @import { Child } from '../lib/dom.js' */
/** @import { Span } from '../lib/types.js' */
/** @import { Shown } from './text.js' */
/**
 * @typedef {object} Opener A stretch that acts as a button.
 * @property {Span} span
 * @property {string} kind
 * @property {string} name
 * @property {(element: HTMLElement) => void} open
 */
/** @typedef {ReturnType<typeof prose>} Prose */
import { fill, h } from '../lib/dom.js';
import { cut, overlaps } from './text.js';

/** Not a real button, since that could not run over several lines. @param {Opener} opener */
function markElement({ kind, name, open }) {
  const element = h('mark', { class: kind, role: 'button', tabindex: 0, title: name, 'aria-expanded': 'false' });
  element.addEventListener('click', () => open(element));
  element.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' && event.key !== ' ') return;
    event.preventDefault();
    open(element);
  });
  return element;
}

/** @param {Shown} shown @param {Span} whole @param {Span[]} spans @param {string} name */
const withClass = (shown, whole, spans, name) =>
  cut(shown, spans, whole).map((piece) => (spans.some((span) => overlaps(span, piece)) ? h('span', { class: name }, piece.text) : piece.text));

/**
 * @param {Shown} shown
 * @param {object} [layers]
 * @param {Opener[]} [layers.openers] Where they overlap, the first shows.
 * @param {Pick<Opener, 'span' | 'open'>[]} [layers.slips] Words inside or outside those, which the pointer opens. A list has them for the keyboard.
 * @param {Record<string, Span[]>} [layers.styles] The stretches that get each class.
 */
export function prose(shown, { openers = [], slips = [], styles = {} } = {}) {
  const element = h('div', { class: 'prose' });
  const spans = [...[...openers, ...slips].map(({ span }) => span), ...Object.values(styles).flat()];
  const pieces = cut(shown, spans).map((piece) => {
    const classes = Object.keys(styles).filter((name) => styles[name].some((span) => overlaps(span, piece)));
    const opener = openers.find(({ span }) => overlaps(span, piece));
    const slip = slips.find(({ span }) => overlaps(span, piece));
    const node = h('span', { class: [...classes, ...(slip ? ['slip'] : [])].join(' ') || null }, piece.text);
    node.addEventListener('click', (event) => {
      if (slip) event.stopPropagation();
      slip?.open(node);
    });
    return { ...piece, opener, node };
  });

  /** @type {HTMLElement} */
  let parent = element;
  for (const [index, { opener, node }] of pieces.entries()) {
    if (opener !== pieces[index - 1]?.opener) parent = opener ? element.appendChild(markElement(opener)) : element;
    parent.append(node);
  }

  return {
    element,
    /** Puts out all else, and returns the first piece that is lit. @param {Span[]} lit */
    light(lit) {
      for (const piece of pieces) fill(piece.node, withClass(shown, piece, lit, 'lit'));
      return pieces.find((piece) => lit[0] && overlaps(lit[0], piece))?.node.querySelector('.lit');
    },
  };
}

/** A passage with some of its words stressed. @param {Shown} shown @param {Span} whole @param {Span} [stressed] @returns {Child} */
export const quotation = (shown, whole, stressed) => withClass(shown, whole, stressed ? [stressed] : [], 'differs');

/** Scrolls a pane that scrolls by itself, and leaves the page where it is. @param {HTMLElement} pane @param {Element | null | undefined} node */
export function scrollPaneTo(pane, node) {
  if (!node) return;
  const offset = node.getBoundingClientRect().top - pane.getBoundingClientRect().top;
  pane.scrollBy({ top: offset - pane.clientHeight / 4 });
}
