// The rubric's levels for the score that is being given. A click does what typing the number does, and moves on.
/** @import { Trait } from '../lib/types.js' */
/** @typedef {{scaled: Trait, control: HTMLInputElement}} Scale */
import { fill, h } from '../lib/dom.js';
import { points, words } from '../lib/format.js';

/** @param {Scale[]} scales */
export function levelChooser(scales) {
  const element = h('div', { class: 'levels', role: 'group' });

  /** @param {Scale} scale @param {number} score */
  function choose(scale, score) {
    scale.control.value = String(score);
    scale.control.dispatchEvent(new Event('input', { bubbles: true }));
    (scales[scales.indexOf(scale) + 1] ?? scale).control.focus({ preventScroll: true });
  }

  /** @param {Scale} scale */
  function show(scale) {
    const { scaled: { name, levels = [] }, control } = scale;
    element.setAttribute('aria-label', `Levels of ${words(name)}`);
    fill(element, levels.toSorted((a, b) => a.score - b.score).map(({ score, text }) => h('button', {
      type: 'button', tabindex: -1, title: text, 'aria-pressed': String(control.value.trim() === String(score)), onclick: () => choose(scale, score),
    }, h('span', {}, h('strong', {}, points(score)), ' ', text))));
  }

  for (const scale of scales) {
    for (const event of ['focus', 'input']) scale.control.addEventListener(event, () => show(scale));
  }
  return { element, show };
}
