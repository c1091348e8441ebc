import { h } from '../lib/dom.js';
import { table } from '../ui/blocks.js';

/**
 * A confusion matrix. Shading follows each row's share, and agreement is boxed.
 * @param {string} label @param {string} corner @param {string[]} keys
 * @param {(row: string, column: string) => number} countOf @param {(key: string) => string} [rowName]
 */
export function matrix(label, corner, keys, countOf, rowName = String) {
  const rows = keys.map((row) => {
    const total = keys.reduce((sum, column) => sum + countOf(row, column), 0) || 1;
    return [rowName(row), ...keys.map((column) => {
      const cell = h('span', { class: row === column && 'agrees' }, countOf(row, column));
      cell.style.setProperty('--share', String(countOf(row, column) / total));
      return cell;
    })];
  });
  return h('div', { class: 'matrix' }, table(label, [corner, ...keys], rows, { stacks: false }));
}
