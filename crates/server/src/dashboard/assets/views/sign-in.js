import { fill, h } from '../lib/dom.js';
import { restart } from '../lib/navigation.js';
import { findProvider, leaveForProvider } from '../lib/provider.js';
import { signIn } from '../lib/session.js';
import { disclosure, note, paragraph, stack } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';
import { field, form, input } from '../ui/forms.js';

/** Offered where the service has a provider. Keys work without it, so the page does not wait for it. */
function providerButton() {
  const place = stack();
  findProvider().then(
    (provider) => fill(place, provider && [actionButton('Sign in with your school account', () => leaveForProvider(provider), { tone: 'primary' }), note('Or use a key:')]),
    () => fill(place, note('Signing in with a school account is not possible just now.')));
  return place;
}

/** @param {string} [why] What brought the user here. */
export function signInView(why) {
  return h('section', { class: 'card sign-in' },
    h('h1', {}, 'Sign in'),
    paragraph('essaylens shows how essays use their sources, and helps you to grade them.'),
    why && h('p', { class: 'notice warning', role: 'alert' }, why),
    providerButton(),
    form({ action: 'Sign in', submit: ({ key }) => signIn(key.trim()), then: () => restart() },
      field('Key', input('key', { type: 'password', required: true, 'data-start': true }), 'Your administrator gives you one. It is forgotten when you close this tab.')),
    disclosure('I am the administrator',
      paragraph('Run this on the server. It prints a key to the essays that were here before there were keys.'),
      h('pre', {}, 'essaylens keys create --tenant default'),
      note('If the service was started with a data folder or a database address, give this command the same. From a checkout, write “cargo run --release --” in place of “essaylens”.')));
}
