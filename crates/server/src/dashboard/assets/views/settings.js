/** @import { Tenant } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { get, request, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { points } from '../lib/format.js';
import { can, currentTenant, isPerson, raterName, setRaterName } from '../lib/session.js';
import { applyTheme, chosenTheme } from '../lib/theme.js';
import { card, heading, note, paragraph } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { checkbox, field, form, input, numberInput, select, shareIn, textArea } from '../ui/forms.js';
import { actionsCard } from './actions.js';

/** @param {string} text */
const linesOf = (text) => [...new Set(text.split('\n').map((line) => line.trim()).filter(Boolean))];

/** @param {Partial<Tenant['settings']>} json @param {Record<string, string>} [headers] */
async function saveSettings(json, headers) {
  await send('PATCH', '/tenant', { json, headers, repeatable: !headers });
  await currentTenant({ fresh: true });
  toast('The settings are saved.');
}

function ownCard() {
  const theme = select('theme', [['', 'As on this device'], ['light', 'Light'], ['dark', 'Dark']], chosenTheme());
  theme.addEventListener('change', () => applyTheme(theme.value));
  /** @param {Values} values */
  function submit({ rater }) {
    setRaterName(rater.trim());
    toast('Your name is saved.');
  }
  return card('On this computer',
    field('Theme', theme),
    can('write') && !isPerson() && form({ action: 'Save name', submit },
      field('Your name', input('rater', { value: raterName(), required: true }), 'The scores that you give are kept under it, apart from those of other raters.')));
}

/** @param {Tenant} tenant */
function watchCard({ settings }) {
  const phrases = textArea('phrases', settings.watch_phrases?.join('\n'), { rows: 7 });
  async function addStarter() {
    const starter = await get('/watch-phrases/starter');
    phrases.value = linesOf([phrases.value, ...starter.phrases].join('\n')).join('\n');
    phrases.dispatchEvent(new Event('input', { bubbles: true }));
  }
  // In the form, so that a draft remembers what it was based on.
  const base = input('base', { type: 'hidden', value: phrases.value });

  /** @param {Values} values */
  async function submit(values) {
    const { text, headers } = await request('GET', '/tenant');
    const [stored, typed] = [JSON.parse(text).settings.watch_phrases.join('\n'), linesOf(values.phrases)];
    if (![values.base, typed.join('\n')].includes(stored)) {
      const theirs = linesOf(stored).filter((line) => !linesOf(values.base).includes(line));
      [base.value, phrases.value] = [stored, linesOf([...typed, ...theirs].join('\n')).join('\n')];
      phrases.dispatchEvent(new Event('input', { bubbles: true }));
      throw new Error('Someone changed the phrases while you were editing. What they added is now in your list: check it, and save again.');
    }
    await saveSettings({ watch_phrases: typed }, { 'If-Match': headers.get('ETag') ?? '*' });
  }
  return card('Watch phrases',
    paragraph('Students sometimes disclose harm in an essay. One that holds a phrase from this list goes to the head of the queue. ',
      h('strong', {}, 'A list will miss cases, and is no substitute for reading.')),
    form({ action: 'Save phrases', submit, then: () => (base.value = linesOf(phrases.value).join('\n')), draft: 'watch-phrases', marksUnsaved: true, beside: actionButton('Add a starter list', addStarter) },
      field('Phrases, one on each line', phrases), base));
}

/** @param {Tenant} tenant */
function languageCard({ settings }) {
  /** @param {Values} values */
  function submit({ enabled, precision }) {
    return saveSettings({ native_language: Boolean(enabled), language_precision: shareIn(precision, 'The share of right answers') });
  }
  const precision = settings.language_precision == null ? '' : points(settings.language_precision * 100);
  return card('First language', form({ action: 'Save language settings', submit, draft: 'language-settings', marksUnsaved: true },
    checkbox('enabled', 'Estimate each writer’s first language', settings.native_language, 'For research. It never affects a score.'),
    field('Share of answers that must be right (%)', numberInput('precision', precision), 'The higher, the fewer essays get an answer. Leave it blank for each model’s own setting.')));
}

export async function settingsView() {
  const tenant = await currentTenant({ fresh: true });
  return h('div', { class: 'narrow stack' },
    heading({ title: 'Settings' }),
    ownCard(),
    can('admin') ? [watchCard(tenant), languageCard(tenant), await actionsCard()] : note('An administrator can also set watch phrases and first-language estimates here.'));
}
