// An essay with all that a rater needs around it: the question, the sources and the findings.
/** @import { Child } from '../lib/dom.js' */
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Essay, Prompt, Review, Span } from '../lib/types.js' */
/** @import { Editor } from './feedback-editor.js' */
import { find, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { shortened } from '../lib/format.js';
import { can, raterName } from '../lib/session.js';
import { actions, disclosure, notice } from '../ui/blocks.js';
import { actionButton } from '../ui/feedback.js';
import { flagsCard, framingOf, keyPointsCard, missedCard, nextLevelCard, setAsideIn, suggestionCard } from './findings.js';
import { hasOlderEvidence } from './marks.js';
import { overlapCard } from './overlap.js';
import { reader } from './reader.js';

const LONGEST_OPEN_QUESTION = 420;

/** The version that the essay answered, which its offsets point into. @param {Pick<Essay, 'prompt' | 'prompt_version'>} essay @returns {Promise<Prompt | null>} */
export const promptOf = async ({ prompt, prompt_version: version }) => (prompt ? find(path`/prompts/${prompt}`, { version }) : null);

/** What the essay is graded on: the latest version while that has its scale, so that a rubric can be refined. @param {Essay} essay */
export async function rubricOf(essay) {
  const own = await promptOf(essay);
  const latest = own && own.version !== own.latest_version ? await promptOf({ prompt: own.id, prompt_version: null }) : own;
  return latest?.score_min === own?.score_min && latest?.score_max === own?.score_max ? latest : own;
}

/** The essay stays at the head of the queue until someone says that she has seen it. @param {Visit} visit @param {Review} review */
export function watchNotice(visit, { id, watched, reasons }) {
  async function acknowledge() {
    await send('POST', '/review/dismiss', { json: { id, rater: raterName(), reasons: ['watch_phrase'] }, repeatable: true });
    await visit.redraw();
  }
  return watched.length > 0 && notice('bad', 'This essay has a phrase from your watch list.',
    'It is boxed in the text. Read it, and follow your school’s procedure if the student may be at risk.',
    can('write') && reasons.includes('watch_phrase') && actions(actionButton('I have read it', acknowledge)));
}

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
 * @param {Editor | null} [parts.editor]
 * @param {boolean} [parts.isStored] Only then can it be compared with others.
 * @param {Span[]} [parts.watched] Where watch phrases stand.
 * @param {boolean} [parts.isBlind]
 * @param {Child} [parts.scores] A card of the scores that people gave.
 */
export function workspace({ essay, prompt, editor = null, isStored = true, watched = [], isBlind = false, scores }) {
  const panes = reader(essay, prompt?.sources ?? [], { 'set-aside': [...setAsideIn(essay), ...framingOf(essay)], watched }, editor);
  const listedPoints = () => prompt?.key_points?.length ? h('section', { class: 'card' }, h('h2', {}, 'Key points to look for'),
    h('ul', { class: 'rows' }, prompt.key_points.map(({ text }) => h('li', {}, text)))) : null;
  return [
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
        !isBlind && [editor?.card(panes), isStored && nextLevelCard(essay), missedCard(essay, panes)])),
  ];
}
