// The keys that let a rater read and score without reaching for the mouse.
import { pageSignal } from '../lib/navigation.js';

/** As a share of the window's height. @type {Record<string, number>} */
const SCROLL_STEPS = { ArrowDown: 0.1, ArrowUp: -0.1, PageDown: 0.7, PageUp: -0.7 };

/** There Enter must make a new line, and a keyboard that opened by itself would cover the essay. */
export const isTouchScreen = () => matchMedia('(pointer: coarse)').matches;

/** @param {HTMLFormElement} form @param {HTMLInputElement} score */
export function addScoreKeys(form, score) {
  form.addEventListener('keydown', (event) => {
    const { key, target } = event;
    if (target instanceof HTMLTextAreaElement && key === 'Enter' && !event.shiftKey && !event.isComposing && !isTouchScreen()) {
      event.preventDefault();
      form.requestSubmit();
    } else if (target instanceof HTMLInputElement && Object.hasOwn(SCROLL_STEPS, key)) {
      event.preventDefault();
      window.scrollBy(0, SCROLL_STEPS[key] * window.innerHeight);
    }
  });

  /** A digit that is typed while reading starts the score. @param {KeyboardEvent} event */
  function startScore({ key, target, ctrlKey, metaKey, altKey }) {
    const isTyping = target instanceof Element && target.closest('input, textarea, select, dialog');
    if (!/^\d$/.test(key) || isTyping || ctrlKey || metaKey || altKey) return;
    score.focus({ preventScroll: true });
    score.select();
  }
  document.addEventListener('keydown', startScore, { signal: pageSignal() });
}
