import { preferences } from './storage.js';

/** Empty where the device decides. @returns {string} */
export const chosenTheme = () => preferences.read('theme') ?? '';

/** @param {string} [theme] */
export function applyTheme(theme = chosenTheme()) {
  preferences.write('theme', theme || null);
  document.documentElement.dataset.theme = theme;
}
