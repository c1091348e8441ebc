import { signIn } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { refresh } from '../lib/navigation.js';
import { note } from '../ui/blocks.js';
import { field, form, input } from '../ui/forms.js';

export function signInView() {
  /** @param {Record<string, string>} values */
  async function submit({ key }) {
    await signIn(key.trim());
    refresh();
  }
  return h('section', { class: 'card sign-in' },
    h('h1', {}, 'Sign in'),
    form('Sign in', submit, field('Key', input('key', { type: 'password', required: true }), 'It is forgotten when you close this tab.')),
    note('Your administrator can make you one with ', h('code', {}, 'essaylens keys create'), '.'));
}
