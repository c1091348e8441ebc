/** @import { RowError } from '../lib/types.js' */
import { h } from '../lib/dom.js';
import { listed, quoted, shortened } from '../lib/format.js';
import { plainly } from '../lib/wording.js';
import { note, table } from '../ui/blocks.js';

/** @param {RowError[]} errors */
export const failedRows = (errors) => table('Rows that fail', ['Row', 'Why'], errors.map(({ row, id, column, detail }) => [
  [`Row ${row}`, id && h('small', {}, shortened(id, 60))],
  [plainly(detail), column && h('small', {}, `In the column ${quoted(column)}`)],
]));

/** @param {{left_out: string[]}} upload */
export const filesLeftOut = ({ left_out: files }) => files.length > 0 && note(`Left out as cover notes or pictures: ${listed(files.map(quoted))}.`);
