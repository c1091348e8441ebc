import js from '@eslint/js';
import globals from 'globals';

const markupSinks = ['innerHTML', 'outerHTML', 'insertAdjacentHTML'].map((property) => ({
  property,
  message: 'Essays are untrusted: build nodes with lib/dom.js.',
}));

export default [
  js.configs.recommended,
  { rules: { eqeqeq: ['error', 'always', { null: 'ignore' }], 'prefer-const': 'error' } },
  {
    files: ['crates/server/src/dashboard/assets/**/*.js'],
    languageOptions: { globals: globals.browser },
    rules: { 'no-restricted-properties': ['error', ...markupSinks] },
  },
  // Tests run in Node, but hand functions to the page.
  { files: ['tests/{browser,provider}/**/*.js'], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
