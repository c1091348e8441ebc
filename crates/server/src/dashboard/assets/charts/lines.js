/** @import { Figure, Level } from '../lib/types.js' */
/** @typedef {{name: string, levels: Level[]}} Series */
/**
 * @typedef {object} Axes
 * @property {(value: Figure) => string} format
 * @property {number[]} limits The least and the most that the measure can be. An interval is cut off there.
 * @property {(score: number) => string} [scoreName]
 */
import { h, svg } from '../lib/dom.js';
import { NONE, TOO_FEW, points } from '../lib/format.js';
import { disclosure, table } from '../ui/blocks.js';

const MARGIN = { left: 48, right: 10, top: 12, bottom: 44 };
const HEIGHT = 300;
const CHARACTER_WIDTH = 7;
// Five shapes and four dashes: twenty series pass before a pair repeats.
const SHAPES = ['M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0', 'M-5-5h10v10h-10z', 'M0-6l6 11h-12z', 'M0-7l6 7-6 7-6-7z', 'M0 6l6-11h-12z'];
const DASHES = ['none', '8 4', '2 4', '10 3 2 3'];

/** @param {number} index @param {number} x @param {number} y */
const marker = (index, x, y) => svg('path', { class: 'marker', d: SHAPES[index % SHAPES.length], transform: `translate(${x} ${y})` });
/** @param {number} index @param {string} d */
const line = (index, d) => svg('path', { class: 'line', d, 'stroke-dasharray': DASHES[index % DASHES.length] });
/** @param {number} index */
const colour = (index) => `series series-${index % SHAPES.length}`;

/** Round values that enclose the data. @param {number[]} values */
function ticksFor(values) {
  const [low, high] = [Math.min(...values), Math.max(...values)];
  const step = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5].find((size) => (high - low) / size <= 6) ?? Math.ceil((high - low) / 6);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.max(2, Math.ceil(high / step) - first + 1) }, (_, index) => (first + index) * step);
}

/** @param {string} label @param {Series[]} series @param {number[]} scores @param {number[]} ticks @param {Axes} axes */
function plot(label, series, scores, ticks, { format, scoreName = points }) {
  // Drawn narrower on a phone, so that scaling does not shrink the labels.
  const width = window.innerWidth < 700 ? 330 : 560;
  const band = (width - MARGIN.left - MARGIN.right) / scores.length;
  const labelEvery = Math.ceil((CHARACTER_WIDTH * Math.max(...scores.map((score) => scoreName(score).length + 1))) / band);
  const floor = HEIGHT - MARGIN.bottom;
  /** @param {number} score */
  const x = (score) => MARGIN.left + band * (scores.indexOf(score) + 0.5);
  /** @param {number} value */
  const y = (value) => floor - ((value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0])) * (floor - MARGIN.top);

  const drawn = series.map(({ levels }, index) => {
    // Set a little apart, or the intervals would hide each other.
    const shift = (index - (series.length - 1) / 2) * Math.min(9, band / (series.length + 1));
    const dots = levels.flatMap(({ score, mean, interval }) => (mean == null ? [] : [{ at: x(score) + shift, mean, interval }]));
    return svg('g', { class: colour(index) },
      line(index, dots.map(({ at, mean }, order) => `${order ? 'L' : 'M'}${at} ${y(mean)}`).join('')),
      dots.map(({ at, mean, interval }) => [
        interval && svg('path', { class: 'interval', d: `M${at} ${y(interval[0])}V${y(interval[1])}` }),
        marker(index, at, y(mean)),
      ]));
  });
  return svg('svg', { class: 'plot', viewBox: `0 0 ${width} ${HEIGHT}`, role: 'img', 'aria-label': label },
    ticks.map((tick) => [
      svg('path', { class: 'gridline', d: `M${MARGIN.left} ${y(tick)}H${width - MARGIN.right}` }),
      svg('text', { x: MARGIN.left - 8, y: y(tick) + 4, 'text-anchor': 'end' }, format(tick)),
    ]),
    scores.map((score, index) => svg('text', { x: x(score), y: floor + 18, 'text-anchor': 'middle' }, index % labelEvery === 0 && scoreName(score))),
    svg('text', { x: (MARGIN.left + width) / 2, y: HEIGHT - 6, 'text-anchor': 'middle' }, 'Score given'),
    drawn);
}

/** Means by score, with their intervals. At least one level has a mean. @param {string} label @param {Series[]} given @param {Axes} axes */
export function lineChart(label, given, axes) {
  const { format, limits: [least, most], scoreName = points } = axes;
  /** @param {Level} level */
  const withinLimits = (level) => ({ ...level, interval: level.interval?.map((end) => Math.min(Math.max(end, least), most)) ?? null });
  const series = given.map(({ name, levels }) => ({ name, levels: levels.map(withinLimits) }));
  const levels = series.flatMap((one) => one.levels);
  const values = levels.flatMap(({ mean, interval }) => (mean == null ? [] : [mean, ...(interval ?? [])]));
  const scores = [...new Set(levels.map((level) => level.score))].sort((a, b) => a - b);
  const legend = series.map(({ name }, index) => h('li', {},
    svg('svg', { class: colour(index), width: 44, height: 16, 'aria-hidden': 'true' }, line(index, 'M0 8H44'), marker(index, 22, 8)),
    name));
  const rows = series.flatMap(({ name, levels: own }) => own.map(({ score, n, mean, interval }) =>
    [name, scoreName(score), mean == null ? TOO_FEW : n, format(mean), interval?.map(format).join(' to ') ?? NONE]));
  return h('figure', { class: 'stack' },
    h('ul', { class: 'legend' }, legend),
    plot(label, series, scores, ticksFor(values), axes),
    disclosure('Show the figures', table(label, ['Essays of', 'Score', 'Essays', 'Average', 'Likely range'], rows, { stacks: false })));
}
