/** @import { Child } from '../lib/dom.js' */
/** @import { Figure } from '../lib/types.js' */
import { h, svg } from '../lib/dom.js';
import { count } from '../lib/format.js';

/**
 * Bars drawn inside a table, so that the figures are the chart's own text. Negative ones go left, in another colour.
 * @param {string} label @param {[Child, Figure][]} bars @param {(value: Figure) => string} [format]
 * @param {number} [full] The value that fills the width, if not the largest.
 */
export function barChart(label, bars, format = count, full = 0) {
  const values = bars.map(([, value]) => value ?? 0);
  const low = Math.min(0, ...values);
  const range = Math.max(full, ...values) - low || 1;
  /** @param {number} value */
  const bar = (value) => svg('rect', {
    x: `${((Math.min(value, 0) - low) / range) * 100}%`, width: `${(Math.abs(value) / range) * 100}%`,
    height: 10, rx: 3, class: value < 0 && 'negative',
  });
  const track = () => full > 0 && svg('rect', { width: '100%', height: 10, rx: 3, class: 'track' });
  return h('table', { class: 'bars', 'aria-label': label }, h('tbody', {}, bars.map(([name, value]) =>
    h('tr', {},
      h('th', { scope: 'row' }, name),
      h('td', { class: 'bar' }, svg('svg', { width: '100%', height: 10, 'aria-hidden': 'true' }, track(), value != null && bar(value))),
      h('td', {}, format(value))))));
}
