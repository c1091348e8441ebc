/** @import { Figure } from './types.js' */

export const UNDEFINED = 'undefined';
export const SUPPRESSED = 'suppressed';

/** @param {Figure} value */
export const decimal = (value) => (value == null ? UNDEFINED : value.toFixed(2).replace(/^-(0\.00)$/, '$1').replace('-', '−'));
/** @param {Figure} value */
export const signed = (value) => (value != null && value >= 0.005 ? '+' : '') + decimal(value);
/** @param {Figure} value */
export const percent = (value) => (value == null ? UNDEFINED : `${Math.round(value * 100)}%`);
/** @param {Figure} value */
export const count = (value) => (value == null ? SUPPRESSED : Math.round(value).toLocaleString('en'));
/** @param {number} value @param {string} noun */
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? '' : 's'}`;
/** @param {number} p */
export const pValue = (p) => (p < 0.001 ? 'p < 0.001' : `p = ${p.toFixed(3)}`);
/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
/** Turns `needs_review` into "Needs review". @param {string} code */
export const words = (code) => capitalised(code.replaceAll('_', ' ').replace('english', 'English'));

/** In UTC, as the filters and the daily counts are. @param {string} moment */
export const day = (moment) => new Date(moment).toLocaleDateString('en-GB', { dateStyle: 'medium', timeZone: 'UTC' });

const languageNames = new Intl.DisplayNames('en', { type: 'language' });

/** Labels are free text, so only short codes are looked up. @param {string} label */
export const language = (label) => (/^[a-z]{2,3}$/.test(label) && languageNames.of(label)) || label;

/** @param {unknown} error */
export const explain = (error) => capitalised(error instanceof Error ? error.message : String(error));
