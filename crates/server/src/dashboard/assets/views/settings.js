/** @import { Tenant } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { get, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { points } from '../lib/format.js';
import { can, currentTenant, raterName, setRaterName } from '../lib/session.js';
import { applyTheme, chosenTheme } from '../lib/theme.js';
import { card, heading, note, paragraph } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { checkbox, field, form, input, numberIn, numberInput, select, textArea } from '../ui/forms.js';

/** @param {string} text */
const linesOf = (text) => [...new Set(text.split('\n').map((line) => line.trim()).filter(Boolean))];

/** @param {Partial<Tenant['settings']>} json */
async function saveSettings(json) {
  await send('PATCH', '/tenant', { json, repeatable: true });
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
    can('write') && form({ action: 'Save name', submit },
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
  const submit = (/** @type {Values} */ values) => saveSettings({ watch_phrases: linesOf(values.phrases) });
  return card('Watch phrases',
    paragraph('Students sometimes disclose harm in an essay. One that holds a phrase from this list goes to the head of the queue. ',
      h('strong', {}, 'A list will miss cases, and is no substitute for reading.')),
    form({ action: 'Save phrases', submit, draft: 'watch-phrases', beside: actionButton('Add a starter list', addStarter) },
      field('Phrases, one on each line', phrases)));
}

/** @param {Tenant} tenant */
function languageCard({ settings }) {
  /** @param {Values} values */
  function submit({ enabled, precision }) {
    const share = numberIn(precision, 'The share of right answers');
    if (share != null && (share < 0 || share > 100)) throw new Error('The share of right answers must lie between 0 and 100.');
    return saveSettings({ native_language: Boolean(enabled), language_precision: share == null ? null : share / 100 });
  }
  const precision = settings.language_precision == null ? '' : points(settings.language_precision * 100);
  return card('First language', form({ action: 'Save language settings', submit },
    checkbox('enabled', 'Estimate each writer’s first language', settings.native_language, 'For research. It never affects a score.'),
    field('Share of answers that must be right (%)', numberInput('precision', precision), 'The higher, the fewer essays get an answer. Leave it blank for each model’s own setting.')));
}

export async function settingsView() {
  const tenant = await currentTenant({ fresh: true });
  return h('div', { class: 'narrow stack' },
    heading({ title: 'Settings' }),
    ownCard(),
    can('admin') ? [watchCard(tenant), languageCard(tenant)] : note('An administrator can also set watch phrases and first-language estimates here.'));
}
