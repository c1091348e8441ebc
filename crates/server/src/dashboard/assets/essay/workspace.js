// An essay with all that a rater needs around it: the question, the sources and the findings.
/** @import { Child } from '../lib/dom.js' */
/** @import { Essay, Prompt, Span } from '../lib/types.js' */
import { find, path } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { shortened } from '../lib/format.js';
import { disclosure, notice } from '../ui/blocks.js';
import { adviceCard, flagsCard, keyPointsCard, missedCard, setAsideIn, suggestionCard } from './findings.js';
import { hasOlderEvidence } from './marks.js';
import { overlapCard } from './overlap.js';
import { reader } from './reader.js';

const LONGEST_OPEN_QUESTION = 420;

/** The version that the essay answered, which its offsets point into. @param {Pick<Essay, 'prompt' | 'prompt_version'>} essay @returns {Promise<Prompt | null>} */
export const promptOf = async ({ prompt, prompt_version: version }) => (prompt ? find(path`/prompts/${prompt}`, { version }) : null);

/** @param {Prompt | null} prompt */
function question(prompt) {
  const text = prompt?.instructions?.trim();
  if (!text) return null;
  const whole = h('p', { class: 'question' }, text);
  return text.length > LONGEST_OPEN_QUESTION ? disclosure(`Question: ${shortened(text, 120)}`, whole) : whole;
}

/**
 * @param {object} parts
 * @param {Essay} parts.essay
 * @param {Prompt | null} parts.prompt
 * @param {boolean} [parts.isStored] Only then can it be compared with others.
 * @param {Span[]} [parts.watched] Where watch phrases stand.
 * @param {boolean} [parts.isBlind]
 * @param {Child} [parts.scores] A card of the scores that people gave.
 */
export function workspace({ essay, prompt, isStored = true, watched = [], isBlind = false, scores }) {
  const panes = reader(essay, prompt?.sources ?? [], { 'set-aside': setAsideIn(essay), watched });
  const listedPoints = () => prompt?.key_points?.length ? h('section', { class: 'card' }, h('h2', {}, 'Key points to look for'),
    h('ul', { class: 'rows' }, prompt.key_points.map(({ text }) => h('li', {}, text)))) : null;
  return [
    watched.length > 0 && notice('bad', 'This essay has a phrase from your watch list.', 'It is boxed in the text. Read it, and follow your school’s procedure if the student may be at risk.'),
    hasOlderEvidence(essay) && notice('warning', 'These marks are from an earlier release, and many are wrong.', 'Analyse the essays again from the prompt’s page to renew them.'),
    question(prompt),
    h('div', { class: 'reader' },
      panes.essayPane,
      panes.sourcePane,
      h('section', { class: 'findings stack', tabindex: 0, 'aria-label': 'Findings' },
        scores,
        isBlind ? [notice('plain', 'You are grading blind.', 'The marks, the suggested score and other raters’ scores are hidden.'), listedPoints()] : [
          suggestionCard(essay, prompt, panes),
          flagsCard(essay),
          keyPointsCard(essay, prompt, panes),
        ],
        isStored && essay.prompt != null && overlapCard(essay.id, panes),
        !isBlind && [adviceCard(essay, panes, isStored), missedCard(essay, panes)])),
  ];
}
