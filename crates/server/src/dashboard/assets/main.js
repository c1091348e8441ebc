// The frame of every page, and the choice of view for the address.
/** @import { Visit } from './lib/navigation.js' */
/** @import { Tenant } from './lib/types.js' */
import { hasStatus, onConnection } from './lib/api.js';
import { fill, h, keepingFocus, landmark } from './lib/dom.js';
import { href, restart, startRouting } from './lib/navigation.js';
import { returnFromProvider } from './lib/provider.js';
import { currentTenant, forgetKey, signOut } from './lib/session.js';
import { applyTheme } from './lib/theme.js';
import { tabStorage } from './lib/storage.js';
import { SECTIONS, mayOpen } from './sections.js';
import { emptyState, linkButton } from './ui/blocks.js';
import { actionButton, closeDialogs, explain } from './ui/feedback.js';
import { signInView } from './views/sign-in.js';

const page = landmark('page');
/** @type {string | null} */
let signInFailure = null;

/** Asks nothing of the server, so that a shared screen is cleared whatever state that is in. */
function leave() {
  signOut();
  fill(landmark('toast'));
  drawMasthead(null);
  fill(page, signInView());
  document.title = 'Sign in · essaylens';
  restart(href(''));
}

/** @param {Tenant | null} tenant @param {string} [current] */
function drawMasthead(tenant, current) {
  /** @param {string} key @param {string} name */
  const item = (key, name) => h('a', { href: href(key), 'aria-current': key === current && 'page' }, name);
  const offered = SECTIONS.filter(mayOpen);
  fill(landmark('navigation'), offered.map(({ key, name }) => name && item(key, name)));
  fill(landmark('account'), tenant && [
    tenant.person && h('span', { class: 'note' }, tenant.person.name),
    item('settings', 'Settings'),
    !tenant.open && actionButton('Sign out', leave, { tone: 'quiet' }),
  ]);
}

/** @param {string} title @param {string} reason @param {HTMLElement | false} [action] */
const deadEnd = (title, reason, action) => emptyState({ title, level: 'h1' }, reason, action, linkButton(href(''), 'Go to the home page'));

/** @param {Visit} visit */
async function content(visit) {
  try {
    const tenant = await currentTenant();
    const section = SECTIONS.find(({ key }) => key === visit.section);
    if (!visit.signal.aborted) drawMasthead(tenant, section?.under ?? visit.section);
    const view = visit.id ? section?.item : section?.index;
    if (!section || !view) return deadEnd('There is no such page', 'The address may be mistyped.');
    if (!mayOpen(section)) return deadEnd('You may not open this page', 'Ask your administrator if you need it.');
    return await view(visit);
  } catch (error) {
    if (visit.signal.aborted) return null;
    if (hasStatus(error, 404)) return deadEnd('This is not here', explain(error));
    if (hasStatus(error, 403)) return deadEnd('You may not open this page', explain(error));
    if (!hasStatus(error, 401)) return deadEnd('This page could not be shown', explain(error), actionButton('Try again', visit.redraw));
    const why = signInFailure ?? (tabStorage.read('key') && 'You were signed out, because your sign-in ran out or your key was withdrawn. What you typed is kept.');
    signInFailure = null;
    forgetKey();
    drawMasthead(null);
    return signInView(why);
  }
}

/** @param {Visit} visit @param {boolean} isNewPage */
async function draw(visit, isNewPage) {
  if (isNewPage) closeDialogs();
  // What is left of the last page must not be acted on under the new address.
  page.inert = isNewPage;
  page.setAttribute('aria-busy', 'true');
  const children = await content(visit);
  if (visit.signal.aborted) return;
  page.inert = false;
  page.removeAttribute('aria-busy');
  if (isNewPage) {
    fill(page, children);
    const start = /** @type {HTMLElement | null} */ (page.querySelector('[data-start]'));
    (start ?? page).focus({ preventScroll: true });
    // What is typed then replaces a score that is there.
    if (start instanceof HTMLInputElement) start.select();
  } else {
    keepingFocus(page, () => fill(page, children));
  }
  document.title = `${page.querySelector('h1')?.textContent} · essaylens`;
}

applyTheme();
landmark('skip').addEventListener('click', () => page.focus());
onConnection((isWaiting) => fill(landmark('connection'), isWaiting && h('p', {}, 'Waiting for the server. This will carry on by itself.')));
returnFromProvider().catch((error) => (signInFailure = explain(error))).then(() => startRouting(draw));
