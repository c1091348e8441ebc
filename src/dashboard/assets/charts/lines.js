/** @import { Figure, Level } from '../lib/types.js' */
/** @typedef {{name: string, levels: Level[]}} Series */
import { h, svg } from '../lib/dom.js';
import { SUPPRESSED, UNDEFINED } from '../lib/format.js';
import { disclosure, empty, table } from '../ui/blocks.js';

const MARGIN = { left: 48, right: 10, top: 12, bottom: 44 };
const HEIGHT = 300;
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

/** @param {string} label @param {Series[]} series @param {number[]} scores @param {number[]} ticks @param {(value: Figure) => string} format */
function plot(label, series, scores, ticks, format) {
  // Drawn narrower on a phone, so that scaling does not shrink the labels.
  const width = window.innerWidth < 700 ? 330 : 560;
  const band = (width - MARGIN.left - MARGIN.right) / scores.length;
  const floor = HEIGHT - MARGIN.bottom;
  /** @param {number} score */
  const x = (score) => MARGIN.left + band * (scores.indexOf(score) + 0.5);
  /** @param {number} value */
  const y = (value) => floor - ((value - ticks[0]) / (ticks[ticks.length - 1] - ticks[0])) * (floor - MARGIN.top);

  const drawn = series.map(({ levels }, index) => {
    // Set a little apart, or the intervals would hide each other.
    const shift = (index - (series.length - 1) / 2) * Math.min(9, band / (series.length + 1));
    const points = levels.flatMap(({ score, mean, interval }) => (mean == null ? [] : [{ at: x(score) + shift, mean, interval }]));
    return svg('g', { class: colour(index) },
      line(index, points.map(({ at, mean }, order) => `${order ? 'L' : 'M'}${at} ${y(mean)}`).join('')),
      points.map(({ at, mean, interval }) => [
        interval && svg('path', { class: 'interval', d: `M${at} ${y(interval[0])}V${y(interval[1])}` }),
        marker(index, at, y(mean)),
      ]));
  });
  return svg('svg', { class: 'plot', viewBox: `0 0 ${width} ${HEIGHT}`, role: 'img', 'aria-label': label },
    ticks.map((tick) => [
      svg('path', { class: 'gridline', d: `M${MARGIN.left} ${y(tick)}H${width - MARGIN.right}` }),
      svg('text', { x: MARGIN.left - 8, y: y(tick) + 4, 'text-anchor': 'end' }, format(tick)),
    ]),
    scores.map((score) => svg('text', { x: x(score), y: floor + 18, 'text-anchor': 'middle' }, score)),
    svg('text', { x: (MARGIN.left + width) / 2, y: HEIGHT - 6, 'text-anchor': 'middle' }, 'Human score'),
    drawn);
}

/** Means by score, with their intervals. @param {string} label @param {Series[]} series @param {(value: Figure) => string} format */
export function lineChart(label, series, format) {
  const levels = series.flatMap((one) => one.levels);
  const values = levels.flatMap(({ mean, interval }) => (mean == null ? [] : [mean, ...(interval ?? [])]));
  if (!values.length) return empty('Too few essays have a human score for a trend to be drawn.');
  const scores = [...new Set(levels.map((level) => level.score))].sort((a, b) => a - b);
  const legend = series.map(({ name }, index) => h('li', {},
    svg('svg', { class: colour(index), width: 44, height: 16, 'aria-hidden': 'true' }, line(index, 'M0 8H44'), marker(index, 22, 8)),
    name));
  const rows = series.flatMap((one) => scores.map((score) => {
    const level = one.levels.find((candidate) => candidate.score === score);
    if (level?.mean == null) return [one.name, score, 'too few', SUPPRESSED, SUPPRESSED];
    return [one.name, score, level.n, format(level.mean), level.interval?.map(format).join(' to ') ?? UNDEFINED];
  }));
  return h('figure', {},
    h('ul', { class: 'legend' }, legend),
    plot(label, series, scores, ticksFor(values), format),
    disclosure('Show the figures', table(label, ['Group', 'Score', 'Essays', 'Mean', 'Interval'], rows)));
}
