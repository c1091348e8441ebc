import { h } from '../lib/dom.js';
import { table } from '../ui/blocks.js';

/**
 * A confusion matrix. Shading follows each row's share, and agreement is boxed.
 * @param {string} label @param {string} corner @param {string[]} keys
 * @param {(row: string, column: string) => number | null} countOf @param {(key: string) => string} [rowName]
 * @param {string} [hidden] What stands for a count that is too small to be told.
 */
export function matrix(label, corner, keys, countOf, rowName = String, hidden = 'Few') {
  const rows = keys.map((row) => {
    const total = keys.reduce((sum, column) => sum + (countOf(row, column) ?? 0), 0) || 1;
    return [rowName(row), ...keys.map((column) => {
      const cell = h('span', { class: row === column && 'agrees' }, countOf(row, column) ?? hidden);
      cell.style.setProperty('--share', String((countOf(row, column) ?? 0) / total));
      return cell;
    })];
  });
  return h('div', { class: 'matrix' }, table(label, [corner, ...keys], rows, { stacks: false }));
}
