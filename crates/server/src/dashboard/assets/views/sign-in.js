import { h } from '../lib/dom.js';
import { restart } from '../lib/navigation.js';
import { signIn } from '../lib/session.js';
import { disclosure, note, paragraph } from '../ui/blocks.js';
import { field, form, input } from '../ui/forms.js';

export function signInView() {
  return h('section', { class: 'card sign-in' },
    h('h1', {}, 'Sign in'),
    paragraph('essaylens shows how essays use their sources, and helps you to grade them. Your administrator gives you a key.'),
    form({ action: 'Sign in', submit: ({ key }) => signIn(key.trim()), then: () => restart() },
      field('Key', input('key', { type: 'password', required: true, 'data-start': true }), 'It is forgotten when you close this tab.')),
    disclosure('I am the administrator',
      paragraph('Run this on the server. It prints a key to the essays that were here before there were keys.'),
      h('pre', {}, 'essaylens keys create --tenant default'),
      note('If the service was started with a data folder or a database address, give this command the same. From a checkout, write “cargo run --release --” in place of “essaylens”.')));
}
