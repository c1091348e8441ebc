// One stored essay.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Essay, Ratings, Review } from '../lib/types.js' */
/** @import { Values } from '../ui/forms.js' */
import { feedbackEditor } from '../essay/feedback-editor.js';
import { essayFigures } from '../essay/figures.js';
import { byline, reasonBadges } from '../essay/heading.js';
import { ratingsCard } from '../essay/ratings.js';
import { scoreBar } from '../essay/score-bar.js';
import { promptOf, rubricOf, watchNotice, workspace } from '../essay/workspace.js';
import { get, path, remove, send } from '../lib/api.js';
import { counted, language } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can } from '../lib/session.js';
import { essayName } from '../lib/wording.js';
import { backLink, heading, linkButton } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';
import { field, formDialog, input } from '../ui/forms.js';

/** @param {Visit} visit @param {Essay} essay */
function detailsButton(visit, essay) {
  /** @type {Values} */
  const shown = { group: essay.group ?? '', l1: essay.l1 ? language(essay.l1) : '' };
  /** Sends only what was changed, so that another person's change to the rest stays. @param {Values} values */
  function submit(values) {
    const changed = Object.entries(values).filter(([name, value]) => value !== shown[name]);
    const json = Object.fromEntries(changed.map(([name, value]) => [name, value.trim() || null]));
    return send('PATCH', path`/essays/${essay.id}`, { json, repeatable: true });
  }
  const open = () => formDialog({ title: `Details of ${essayName(essay)}`, action: 'Save details', submit, then: visit.redraw },
    field('Class', input('group', { value: shown.group })),
    field('First language', input('l1', { value: shown.l1 }), 'As the student declares it.'));
  return actionButton('Edit details', open);
}

/** @param {Visit} visit @param {Essay} essay @param {Ratings} ratings @param {string} list */
function deleteButton(visit, essay, { items }, list) {
  const name = essayName(essay);
  async function deleteEssay() {
    await remove(path`/essays/${essay.id}`);
    toast(`${name} is deleted.`);
    visit.go(list, { replace: true, toPlace: true });
  }
  const scores = items.length ? ` and ${counted(items.length, 'rater’s score', 'raters’ scores')}` : '';
  const body = `This deletes 1 essay of ${counted(essay.words ?? 0, 'word')}, with its marks${scores}. It cannot be undone.`;
  return actionButton('Delete', deleteEssay, { tone: 'danger', ask: () => ({ title: `Delete ${name}?`, body, action: 'Delete essay', tone: 'danger' }) });
}

/** @param {Visit} visit @param {Essay} essay */
function acceptButton(visit, { id, prompt }) {
  async function accept() {
    const { accepted } = await send('POST', path`/prompts/${prompt ?? ''}/acceptances`, { json: { ids: [id] } });
    if (!accepted) throw new Error('This suggestion cannot be accepted. Someone has graded the essay, or its scale has changed.');
    await visit.redraw();
  }
  return actionButton('Accept the suggestion', accept);
}

/** @param {Visit} visit */
export async function essayView(visit) {
  const { id } = visit;
  const route = path`/essays/${id}`;
  /** @type {[Essay, Ratings, Review]} */
  const [essay, ratings, review] = await Promise.all([
    get(route, { include: 'text', evidence: true }), get(`${route}/ratings`), get(`${route}/review`, { blind: true }),
  ]);
  const [prompt, rubric, editor] = await Promise.all([promptOf(essay), rubricOf(essay), feedbackEditor(visit, id)]);
  const name = essayName(essay);
  const list = href('essays', null, Object.fromEntries(new URLSearchParams(visit.query.get('list') ?? '')));
  const back = backLink(list, 'Essays');
  back.addEventListener('click', (event) => {
    event.preventDefault();
    visit.go(list, { toPlace: true });
  });
  return [
    heading({ title: name, back, subtitle: [byline(essay, prompt), reasonBadges(review.reasons)] },
      linkButton(href('feedback', id, { list: visit.query.get('list') }), 'Feedback to print'),
      can('write') && essay.score == null && essay.predicted_score && acceptButton(visit, essay),
      can('write') && [detailsButton(visit, essay), deleteButton(visit, essay, ratings, list)]),
    watchNotice(visit, review),
    workspace({ essay, prompt, editor, watched: review.watched, scores: ratingsCard({ visit, id, name, prompt: rubric }, ratings, essay.traits) }),
    essayFigures(essay),
    can('write') && scoreBar({ id, name, prompt: rubric, ratings: ratings.items, action: 'Save score', then: visit.redraw }),
  ];
}
