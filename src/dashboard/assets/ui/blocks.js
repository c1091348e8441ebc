// The pieces that pages are laid out from.
/** @import { Child } from '../lib/dom.js' */
import { h } from '../lib/dom.js';

/** @param {string} title @param {Child} [subtitle] @param {...Child} actions */
export const heading = (title, subtitle, ...actions) =>
  h('div', { class: 'heading' },
    h('div', {}, h('h1', {}, title), subtitle ? h('p', { class: 'muted' }, subtitle) : null),
    h('div', { class: 'actions' }, actions));

/** @param {string} title @param {...Child} children */
export const card = (title, ...children) => h('section', { class: 'card' }, h('h2', {}, title), children);
/** @param {...Child} children */
export const columns = (...children) => h('div', { class: 'columns' }, children);
/** @param {...Child} children */
export const note = (...children) => h('p', { class: 'note' }, children);
/** @param {...Child} children */
export const empty = (...children) => h('p', { class: 'empty' }, children);
/** @param {string} text @param {'plain' | 'warning' | 'good'} [tone] */
export const badge = (text, tone = 'plain') => h('span', { class: `badge ${tone}` }, text);
export const sampleBadge = () => badge('sample, model-written');
/** @param {string} target @param {Child} text */
export const link = (target, text) => h('a', { href: target }, text);
/** @param {string} target @param {string} text @param {string} [tone] */
export const linkButton = (target, text, tone = '') => h('a', { href: target, class: `button ${tone}` }, text);
/** @param {string} title @param {Child} detail */
export const notice = (title, detail) => h('p', { class: 'notice' }, h('strong', {}, `${title}. `), detail);
/** @param {string} summary @param {...Child} children */
export const disclosure = (summary, ...children) => h('details', {}, h('summary', {}, summary), children);

/** @param {...[label: string, value: Child, detail?: Child]} figures */
export const tiles = (...figures) =>
  h('dl', { class: 'tiles' }, figures.map(([label, value, detail]) =>
    h('div', {},
      h('dt', {}, label),
      h('dd', { class: /\d/.test(String(value)) ? 'value' : 'value absent' }, value),
      detail ? h('dd', { class: 'note' }, detail) : null)));

/** @param {...[label: string, value: Child]} pairs */
export const facts = (...pairs) =>
  h('dl', { class: 'facts' }, pairs.map(([label, value]) => [h('dt', {}, label), h('dd', {}, value)]));

/**
 * The first cell of a row names it. A wide table scrolls by itself, by keyboard too.
 * @param {string} label @param {string[]} headers @param {Child[][]} rows
 * @param {boolean} [stacks] On a phone, show each row as a block instead.
 */
export const table = (label, headers, rows, stacks = false) =>
  h('div', { class: 'scroller', role: 'region', 'aria-label': label, tabindex: 0 },
    h('table', { class: stacks && 'stacks' },
      h('thead', {}, h('tr', {}, headers.map((header) => h('th', { scope: 'col' }, header)))),
      h('tbody', {}, rows.map(([name, ...cells]) =>
        h('tr', {},
          h('th', { scope: 'row' }, name),
          cells.map((cell, index) => h('td', { 'data-label': headers[index + 1] }, cell)))))));
