// What the writers of each declared first language do differently from the rest.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { LanguageReport, Pattern, PromptEntry } from '../lib/types.js' */
import { allPrompts } from '../lib/lists.js';
import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { capitalised, counted, language, listed, points, quoted } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { languagesHeading } from '../models/common.js';
import { badge, card, disclosure, emptyState, lead, link, linkButton, note, notice, paragraph } from '../ui/blocks.js';
import { choice, promptOptions } from '../ui/forms.js';

const LARGE_EFFECT = 0.8;
const MEDIUM_EFFECT = 0.5;

/** @param {number} rate */
const rounded = (rate) => points(Number(rate.toPrecision(2)));

/** @param {number} effect */
function sizeBadge(effect) {
  if (Math.abs(effect) >= LARGE_EFFECT) return badge('Large difference', 'warning');
  return badge(Math.abs(effect) >= MEDIUM_EFFECT ? 'Clear difference' : 'Small difference');
}

/** @param {Pattern} pattern */
const patternRow = ({ description, direction, rate, rate_others: others, effect_size: effect, examples = [] }) => h('li', { class: 'point' },
  h('h3', {}, capitalised(description), ' ', sizeBadge(effect)),
  paragraph(`${direction === 'more' ? 'More' : 'Less'} often than the others: ${rounded(rate)} times in 1,000 words, against ${rounded(others)}.`),
  examples.length > 0 && disclosure('Examples', examples.map(({ essay, before, text, after, correction }) =>
    h('blockquote', {}, `…${before}`, h('span', { class: 'shared' }, text), `${after}… `, correction && `(${correction}) `, link(href('essays', essay), 'Open the essay')))));

/** @param {LanguageReport['languages'][number]} group */
const groupCards = ({ l1, essays, authors, patterns, topic_words: topics = [] }) => [
  lead(`How ${counted(essays, 'essay')} by ${counted(authors, 'writer')} who declare ${language(l1)} differ from the other essays with a declared language. It describes a group, and no one student.`),
  card('Grammar, spelling and wording', patterns.length ? h('ul', { class: 'rows' }, patterns.map(patternRow)) : paragraph('Nothing differs by more than chance. More essays may show more.')),
  topics.length > 0 && card('Topic words', note('What this group writes about more, which says nothing of its English.'),
    paragraph(listed(topics.map(({ description }) => (/["“]/.test(description) ? description : quoted(description)))))),
];

/** @param {Visit} visit */
export async function languagesView(visit) {
  /** @type {[LanguageReport, PromptEntry[]]} */
  const [report, prompts] = await Promise.all([get('/languages/report', { prompt: visit.query.get('prompt') }), allPrompts()]);
  const group = report.languages.find(({ l1 }) => l1 === visit.query.get('language')) ?? report.languages[0];
  return [
    languagesHeading('languages'),
    h('div', { class: 'choices' },
      group && choice(visit, 'First language', 'language', report.languages.map(({ l1 }) => [l1, language(l1)]), group.l1),
      prompts.length > 1 && choice(visit, 'Prompt', 'prompt', [['', 'All prompts'], ...promptOptions(prompts)])),
    group && report.samples && notice('plain', 'These are the sample essays.', 'A language model wrote them, so this says nothing about real students.'),
    report.newest_only && note(`The newest ${counted(report.essays, 'essay')} were read.`),
    group ? groupCards(group) : emptyState({ title: 'Too few essays declare a first language' },
      'This page compares the writers of one language with the rest. It needs several writers for each of two languages or more. Give the language in a column of your upload.',
      can('write') && linkButton(href('upload'), 'Upload essays', 'primary')),
  ];
}
