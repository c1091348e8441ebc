// Text as it is shown. Offsets count the code points of what was posted, so each of those keeps its place here.
/** @import { Span } from '../lib/types.js' */
/** @typedef {string[]} Shown For each code point that was posted, what is shown in its place. Markup shows nothing. */
/** @typedef {Span & {text: string}} Piece */

const HIDDEN = /<!--[^]*?(?:-->|$)|<(?<hidden>script|style|title|template|xml)\b[^]*?(?:<\/\k<hidden>[^<>]*>|$)/;
const TAG = /<[/!?]?(?<tag>[a-z[][a-z0-9]*)(?:(?:"[^"]{0,1000}"|'[^']{0,1000}'|[^<>"']){0,2000}|[^<>]*)>/;
const ENTITY = /(?<entity>&#?[a-z0-9]{1,33};|&nbsp)/;
const HTML_PART = new RegExp([HIDDEN, TAG, ENTITY, /[^]/].map(({ source }) => source).join('|'), 'giu');

const INLINE_TAGS = /^(?:a|abbr|b|big|cite|code|del|em|font|i|ins|mark|s|small|span|strike|strong|sub|sup|u|wbr)$/i;
const PARAGRAPH_TAGS = /^(?:p|div|h[1-6]|blockquote|ul|ol|table|pre|section|article)$/i;
const LINE_TAGS = /^(?:br|li|tr)$/i;
/** Where several meet, the last of these is kept. */
const GAPS = ['', ' ', '\n', '\n\n'];

/** The parser is given the entity alone, so no markup reaches it. @param {string} entity */
const decoded = (entity) => new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent ?? '';

/** @param {RegExpMatchArray} part */
function shownFor({ 0: written, groups }) {
  if (groups?.entity) return decoded(written);
  if (!groups?.tag) return written.length > 1 && written.startsWith('<') ? '' : written.replace(/\s/, ' ');
  if (PARAGRAPH_TAGS.test(groups.tag)) return '\n\n';
  if (LINE_TAGS.test(groups.tag)) return '\n';
  return INLINE_TAGS.test(groups.tag) ? '' : ' ';
}

/** @param {string} html @returns {Shown} */
function shownHtml(html) {
  /** @type {Shown} */
  const shown = [];
  let gap = '';
  let hasBegun = false;
  for (const part of html.matchAll(HTML_PART)) {
    const text = shownFor(part);
    const start = shown.length;
    shown.length += Array.from(part[0]).length;
    shown.fill('', start);
    if (GAPS.includes(text)) {
      if (GAPS.indexOf(text) > GAPS.indexOf(gap)) gap = text;
      continue;
    }
    if (hasBegun) shown[start - 1] += gap;
    shown[start] = text;
    gap = '';
    hasBegun = true;
  }
  return shown;
}

/** @param {string} text @param {string} [format] @returns {Shown} */
export const shownText = (text, format) => (format === 'html' ? shownHtml(text) : Array.from(text));

/** @param {Shown} shown @param {Span} span */
export const excerpt = (shown, { start, end }) => shown.slice(start, end).join('');

/** Where a word is missing there is nothing to mark, so the letter beside the gap is. @param {Shown} shown @param {Span} span */
export function widened(shown, { start, end }) {
  if (start < end) return { start, end };
  return shown[start]?.trim() ? { start, end: start + 1 } : { start: Math.max(start - 1, 0), end };
}

/** @param {Span} one @param {Span} other */
export const overlaps = (one, other) => one.start < other.end && other.start < one.end;

/**
 * Cuts wherever a span starts or ends, so that each piece is wholly in or out of each.
 * @param {Shown} shown @param {Span[]} spans @param {Span} [whole] @returns {Piece[]}
 */
export function cut(shown, spans, whole = { start: 0, end: shown.length }) {
  const edges = new Set([whole, ...spans].flatMap(({ start, end }) => [start, end]));
  const sorted = [...edges].filter((edge) => whole.start <= edge && edge <= whole.end).sort((a, b) => a - b);
  return sorted.slice(1).map((end, index) => {
    const span = { start: sorted[index], end };
    return { ...span, text: excerpt(shown, span) };
  });
}
