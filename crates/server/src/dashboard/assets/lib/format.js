/** @import { Figure } from './types.js' */

/** Stands where there is no figure. */
export const NONE = '–';
export const TOO_FEW = 'too few';

/** @param {Figure} value */
export const decimal = (value) => (value == null ? NONE : value.toFixed(2).replace(/^-(0\.00)$/, '$1').replace('-', '−'));
/** @param {Figure} value */
export const signed = (value) => (value != null && value >= 0.005 ? '+' : '') + decimal(value);
/** @param {Figure} value */
export const percent = (value) => (value == null ? NONE : `${Math.round(value * 100)}%`);
/** A score, with no needless zeros. @param {Figure} value */
export const points = (value) => (value == null ? NONE : String(Number(value.toFixed(2))).replace('-', '−'));
/** @param {Figure} value */
export const count = (value) => (value == null ? TOO_FEW : Math.round(value).toLocaleString('en'));
/** @param {number} value @param {string} one @param {string} [many] */
export const counted = (value, one, many = `${one}s`) => `${count(value)} ${value === 1 ? one : many}`;
/** @param {number} p */
export const pValue = (p) => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`);
/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** Turns `needs_review` into "Needs review". @param {string} code */
export const words = (code) => capitalised(code.replaceAll('_', ' ').replace('english', 'English'));
/** @param {string[]} items */
export const listed = (items) => new Intl.ListFormat('en-GB').format(items);
/** @param {string} text */
export const quoted = (text) => `“${text}”`;
/** @param {string} text @param {number} most */
export function shortened(text, most) {
  const characters = Array.from(text);
  const lastWord = /[.,;:]?\s+\S{0,15}$/;
  return characters.length > most ? `${characters.slice(0, most).join('').replace(lastWord, '')}…` : text;
}
/** @param {number[]} values */
export const sum = (values) => values.reduce((total, value) => total + value, 0);

const MOMENT = new Intl.DateTimeFormat('en-GB', {
  day: 'numeric', month: 'short', year: 'numeric', hour: '2-digit', minute: '2-digit', timeZoneName: 'short',
});

/** In the reader's own time zone, which it names. @param {string} time */
export const moment = (time) => MOMENT.format(new Date(time));
/** A day as the server counts them, in UTC. @param {string} date */
export const utcDay = (date) => new Date(date).toLocaleDateString('en-GB', { dateStyle: 'medium', timeZone: 'UTC' });

const languageNames = new Intl.DisplayNames('en', { type: 'language' });

/** Labels are free text, so only short codes are looked up. @param {string} label */
export const language = (label) => (/^[a-z]{2,3}$/.test(label) && languageNames.of(label)) || label;

/** A level of a wide scale holds several scores. @param {number} score @param {Figure} width */
export const scoreBand = (score, width) => (width && width > 1 ? `${points(score)}–${points(score + width - 1)}` : points(score));

/** @param {Figure} lowest @param {Figure} highest */
export const scale = (lowest, highest) => (lowest == null || highest == null ? null : `${points(lowest)} to ${points(highest)}`);
