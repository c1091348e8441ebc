// The frame of every page, and the choice of view for the address.
/** @import { Scope, Tenant, View } from './lib/types.js' */
import { can, currentTenant, hasStatus, signOut } from './lib/api.js';
import { fill, h, landmark } from './lib/dom.js';
import { currentRoute, href, refresh } from './lib/navigation.js';
import { badge, heading, linkButton } from './ui/blocks.js';
import { actionButton, problem } from './ui/feedback.js';
import { batchView } from './views/batch.js';
import { essayView } from './views/essay.js';
import { essaysView } from './views/essays.js';
import { modelView } from './views/model.js';
import { modelsView } from './views/models.js';
import { newPromptView } from './views/new-prompt.js';
import { overviewView } from './views/overview.js';
import { promptView } from './views/prompt.js';
import { promptsView } from './views/prompts.js';
import { scoreView } from './views/score.js';
import { signInView } from './views/sign-in.js';
import { uploadsView } from './views/uploads.js';

/** Those with a name are in the menu. @type {{key: string, name?: string, scope: Scope, index: View, item?: View}[]} */
const SECTIONS = [
  { key: '', name: 'Overview', scope: 'stats', index: overviewView },
  { key: 'score', name: 'Score', scope: 'write', index: scoreView },
  { key: 'essays', name: 'Essays', scope: 'read', index: essaysView, item: essayView },
  { key: 'uploads', name: 'Uploads', scope: 'read', index: uploadsView, item: batchView },
  { key: 'prompts', name: 'Prompts', scope: 'stats', index: promptsView, item: promptView },
  { key: 'models', name: 'Models', scope: 'stats', index: modelsView, item: modelView },
  { key: 'new-prompt', scope: 'write', index: newPromptView },
];

const page = landmark('page');
let visit = new AbortController();

function leave() {
  signOut();
  refresh();
}

/** @param {Tenant | null} tenant @param {string} [current] */
function drawMasthead(tenant, current) {
  fill(landmark('navigation'), SECTIONS.filter(({ name, scope }) => name && can(scope))
    .map(({ key, name }) => h('a', { href: href(key), 'aria-current': key === current && 'page' }, name)));
  fill(landmark('account'), tenant && (tenant.open
    ? badge('Open: no key needed')
    : [h('span', {}, tenant.name), badge(tenant.scope), actionButton('Sign out', leave)]));
}

/** @param {AbortSignal} signal */
async function content(signal) {
  try {
    const tenant = await currentTenant();
    const { section: key, id, query } = currentRoute();
    if (!signal.aborted) drawMasthead(tenant, key);
    const section = SECTIONS.find((one) => one.key === key);
    const view = id ? section?.item : section?.index;
    if (!section || !view) throw new Error('There is no such page.');
    if (!can(section.scope)) throw new Error(`This page needs a key with the ${section.scope} scope.`);
    return await view({ id, query, signal });
  } catch (error) {
    if (signal.aborted) return null;
    if (!hasStatus(error, 401)) {
      return [heading('This page could not be shown', null, actionButton('Try again', refresh), linkButton(href(''), 'Overview')), problem(error)];
    }
    signOut();
    drawMasthead(null);
    return signInView();
  }
}

/** @param {Event} [change] */
async function render(change) {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  page.setAttribute('aria-busy', 'true');
  const children = await content(signal);
  if (signal.aborted) return;
  fill(page, children);
  page.removeAttribute('aria-busy');
  document.title = `${page.querySelector('h1')?.textContent} · essaylens`;
  // The control that had the focus is gone, so the keyboard starts again from the content.
  if (change) page.focus({ preventScroll: true });
  if (change instanceof HashChangeEvent) window.scrollTo(0, 0);
}

landmark('skip').addEventListener('click', () => page.focus());
window.addEventListener('hashchange', render);
render();
