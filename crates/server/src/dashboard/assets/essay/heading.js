/** @import { Essay, Prompt } from '../lib/types.js' */
import { h } from '../lib/dom.js';
import { counted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { essayName, isChosenId, isSample, promptName, reasonName } from '../lib/wording.js';
import { badge, link, sampleBadge } from '../ui/blocks.js';

const URGENT = ['watch_phrase'];
const ROUTINE = ['audit', 'teaches_scorer', 'second_rating', 'low_confidence', 'ungraded'];

/** @param {string[]} reasons */
export const reasonBadges = (reasons) => reasons.map((code) => {
  if (URGENT.includes(code)) return badge(reasonName(code), 'bad');
  return badge(reasonName(code), ROUTINE.includes(code) ? 'plain' : 'warning');
});

/** What stands under an essay's name. @param {Essay} essay @param {Prompt | null} prompt */
export const byline = (essay, prompt) => [
  prompt && link(href('prompts', prompt.id), [promptName(prompt), prompt.version !== prompt.latest_version && `, version ${prompt.version}`]),
  [essay.author && isChosenId(essay.id) && essayName({ id: essay.id }), essay.group, essay.words && counted(essay.words, 'word')]
    .map((detail) => (detail ? h('span', {}, detail) : null)),
  essay.revises && link(href('essays', essay.revises), 'Revises an earlier draft'),
  isSample(essay) && sampleBadge(),
];
