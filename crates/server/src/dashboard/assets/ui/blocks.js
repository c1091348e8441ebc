// The pieces that pages are laid out from.
/** @import { Child } from '../lib/dom.js' */
/** @typedef {'plain' | 'good' | 'warning' | 'bad'} Tone */
import { h } from '../lib/dom.js';

/** @param {{title: string, subtitle?: Child, back?: Child}} text @param {...Child} buttons */
export const heading = ({ title, subtitle, back }, ...buttons) =>
  h('div', { class: 'heading' },
    h('div', {}, back, h('h1', {}, title), subtitle ? h('p', { class: 'byline' }, subtitle) : null),
    actions(buttons));

/** @param {string} target @param {string} text */
export const backLink = (target, text) => h('a', { href: target, class: 'back' }, text);
/** @param {string} title @param {...Child} children */
export const card = (title, ...children) => h('section', { class: 'card' }, h('h2', {}, title), children);
/** @param {...Child} children */
export const columns = (...children) => h('div', { class: 'columns' }, children);
/** @param {...Child} children */
export const stack = (...children) => h('div', { class: 'stack' }, children);
/** @param {...Child} children */
export const actions = (...children) => h('div', { class: 'actions' }, children);
/** @param {...Child} children */
export const paragraph = (...children) => h('p', {}, children);
/** @param {...Child} children */
export const note = (...children) => h('p', { class: 'note' }, children);
/** What the figures that follow mean. @param {...Child} children */
export const lead = (...children) => h('p', { class: 'lead' }, children);
/** @param {string} text @param {Tone} [tone] */
export const badge = (text, tone = 'plain') => h('span', { class: `badge ${tone}` }, text);
export const sampleBadge = () => badge('Sample, model-written');
/** @param {string} target @param {Child} text */
export const link = (target, text) => h('a', { href: target }, text);
/** @param {string} target @param {string} text @param {string} [tone] */
export const linkButton = (target, text, tone = '') => h('a', { href: target, class: `button ${tone}` }, text);
/** @param {Tone} tone @param {string} title @param {...Child} detail */
export const notice = (tone, title, ...detail) => h('div', { class: `notice ${tone}` }, h('strong', {}, title), ' ', detail);
/** @param {string} summary @param {...Child} children */
export const disclosure = (summary, ...children) => h('details', {}, h('summary', {}, summary), stack(children));

/** Says why there is nothing here, and what to do next. @param {{title: string, level?: 'h1' | 'h2'}} head @param {Child} reason @param {...Child} steps */
export const emptyState = ({ title, level = 'h2' }, reason, ...steps) =>
  h('section', { class: 'card empty' }, h(level, {}, title), paragraph(reason), actions(steps));

/** @param {string} label @param {{target: string, name: string, current: boolean}[]} items */
export const tabs = (label, items) =>
  h('nav', { class: 'tabs', 'aria-label': label }, items.map(({ target, name, current }) =>
    h('a', { href: target, 'aria-current': current && 'page' }, name)));

/** Leaves out what has no value. @param {...[label: string, value: Child]} pairs */
export const facts = (...pairs) =>
  h('dl', { class: 'facts' }, pairs.map(([label, value]) => value != null && value !== false && [h('dt', {}, label), h('dd', {}, value)]));

/**
 * The first cell of a row names it. A wide table scrolls by itself, by keyboard too.
 * @param {string} label @param {string[]} headers @param {Child[][]} rows
 * @param {{stacks?: boolean}} [options] Whether a phone shows each row as a block.
 */
export const table = (label, headers, rows, { stacks = true } = {}) =>
  h('div', { class: 'scroller', role: 'group', 'aria-label': label, tabindex: 0 },
    h('table', { class: stacks && 'stacks' },
      h('thead', {}, h('tr', {}, headers.map((header) => h('th', { scope: 'col' }, header)))),
      h('tbody', {}, rows.map(([name, ...cells]) =>
        h('tr', {},
          h('th', { scope: 'row' }, name),
          cells.map((cell, index) => h('td', { 'data-label': headers[index + 1] }, cell)))))));
