/** @import { Visit } from '../lib/navigation.js' */
/** @import { Scope } from '../lib/types.js' */
/** @import { Tab } from '../prompt/context.js' */
import { ApiError, hasStatus } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { promptName } from '../lib/wording.js';
import { classTab } from '../prompt/class.js';
import { hasOnlySamples } from '../prompt/context.js';
import { detailsTab } from '../prompt/details.js';
import { overlapTab } from '../prompt/overlap.js';
import { pathTab } from '../prompt/path.js';
import { ratersTab } from '../prompt/raters.js';
import { scorerTab } from '../prompt/scorer.js';
import { scoresTab } from '../prompt/scores.js';
import { trendsTab } from '../prompt/trends.js';
import { backLink, emptyState, heading, link, linkButton, sampleBadge, tabs } from '../ui/blocks.js';
import { progressInWords, promptsWithCounts } from './prompts.js';

/** @type {{key: string, name: string, draw: Tab, scope: Scope}[]} */
const TABS = [
  { key: 'path', name: 'Grading', draw: pathTab, scope: 'read' },
  { key: 'class', name: 'Class', draw: classTab, scope: 'stats' },
  { key: 'overlap', name: 'Overlap', draw: overlapTab, scope: 'read' },
  { key: 'scores', name: 'Scores', draw: scoresTab, scope: 'stats' },
  { key: 'trends', name: 'Trends', draw: trendsTab, scope: 'stats' },
  { key: 'scorer', name: 'Scorer', draw: scorerTab, scope: 'stats' },
  { key: 'raters', name: 'Raters and drift', draw: ratersTab, scope: 'read' },
  { key: 'details', name: 'Prompt and versions', draw: detailsTab, scope: 'read' },
];

/** @param {Visit} visit */
export async function promptView(visit) {
  // From the list, because a key for statistics may not read the prompt itself.
  const found = (await promptsWithCounts()).find(({ prompt }) => prompt.id === visit.id);
  if (!found) throw new ApiError(404, { detail: 'There is no such prompt.', code: 'not_found', missing: 'prompt' });
  const { prompt, counts } = found;
  const offered = TABS.filter(({ scope }) => can(scope));
  const current = offered.find(({ key }) => key === visit.query.get('tab')) ?? offered[0];
  const filter = { prompt: prompt.id };
  const progress = progressInWords(counts);
  return [
    heading({
      title: promptName(prompt),
      back: backLink(href('prompts'), 'Prompts'),
      subtitle: [can('read') && counts.length ? link(href('essays', null, filter), progress) : h('span', {}, progress), hasOnlySamples(counts) && sampleBadge()],
    }, can('write') && linkButton(href('edit-prompt', prompt.id), 'Edit')),
    tabs('About this prompt', offered.map((tab) => ({
      target: href('prompts', prompt.id, { tab: tab.key, version: visit.query.get('version'), group: visit.query.get('group') }), name: tab.name, current: tab === current,
    }))),
    await current.draw({ visit, prompt, counts }).catch((error) => (hasStatus(error, 403)
      ? emptyState({ title: 'This is for an administrator' }, 'These figures cover other classes than yours.')
      : Promise.reject(error))),
  ];
}
