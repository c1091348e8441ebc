// The grading desk: one essay of the queue, and one key to the next.
/** @import { Visit } from '../lib/navigation.js' */
/** @import { Essay, Review } from '../lib/types.js' */
import { feedbackEditor } from '../essay/feedback-editor.js';
import { byline, reasonBadges } from '../essay/heading.js';
import { goToNext, queueFilter, skip } from '../essay/next.js';
import { ratingRows } from '../essay/ratings.js';
import { scoreBar } from '../essay/score-bar.js';
import { promptOf, rubricOf, watchNotice, workspace } from '../essay/workspace.js';
import { get, path, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { count, points } from '../lib/format.js';
import { href } from '../lib/navigation.js';
import { can, isOwnName, isRater, raterName } from '../lib/session.js';
import { essayName } from '../lib/wording.js';
import { reviewRuleOf } from '../prompt/values.js';
import { backLink, card, heading, linkButton, note, notice } from '../ui/blocks.js';
import { actionButton, toast } from '../ui/feedback.js';

/** A blind rater gets the text alone. @param {Review} review @returns {Essay} */
const essayIn = ({ id, prompt, prompt_version: version, text, format, result }) =>
  ({ advisories: [], ...result, id, prompt, prompt_version: version, text, format });

/** @param {Visit} visit */
export async function deskView(visit) {
  const { id, query } = visit;
  const filter = queueFilter(visit);
  const takesAll = query.has('all');
  /** @type {Review} */
  const review = await get(path`/essays/${id}/review`, { rater: raterName() });
  const essay = essayIn(review);
  const remaining = () => (takesAll ? get('/essays', { ...filter, scored: false, drafts: 'latest', limit: 1 }) : get('/review', { ...filter, limit: 1 }));
  const isTeacher = !isRater();
  const [prompt, rubric, left, editor] = await Promise.all([
    promptOf(essay), rubricOf(essay), isTeacher ? remaining() : { total: null }, isTeacher && !review.blind ? feedbackEditor(visit, id) : null,
  ]);
  const name = essayName(essay);
  const next = () => goToNext(visit, takesAll);

  function skipEssay() {
    skip(id);
    return next();
  }
  async function dismiss() {
    await send('POST', '/review/dismiss', { json: { id, rater: raterName() }, repeatable: true });
    skip(id);
    toast(`${name} is off the queue.`);
    await next();
  }
  /** As an accepted score, since a rating would teach the scorer its own guess and flatter its agreement. */
  async function accept() {
    const { accepted } = await send('POST', path`/prompts/${essay.prompt ?? ''}/acceptances`, { json: { ids: [id] }, repeatable: true });
    if (!accepted) throw new Error('This suggestion cannot be taken. Someone has graded the essay, or its scale has changed.');
    const reasons = review.reasons.filter((reason) => reason !== 'watch_phrase');
    if (reasons.length) await send('POST', '/review/dismiss', { json: { id, rater: raterName(), reasons }, repeatable: true });
    skip(id);
    toast(`${name} has the suggested score.`);
  }
  const mayAccept = isTeacher && !review.ratings.length && reviewRuleOf(rubric).raters === 1;
  const askToDismiss = () => ({ title: `Take ${name} off the queue?`, body: 'You have read it, and it needs no score from you.', action: 'Take it off' });

  const others = review.ratings.filter(({ rater }) => !isOwnName(rater));
  const isElsewhere = review.claimed_by != null && !isOwnName(review.claimed_by);
  return [
    heading({
      title: name,
      back: backLink(href('grade', null, filter), left.total == null ? 'Grade' : `${count(left.total)} ${takesAll ? 'without a score' : 'in the queue'}`),
      subtitle: [byline(essay, prompt), reasonBadges(review.reasons)],
    },
    can('write') && review.reasons.length > 0 && actionButton('Take off the queue', dismiss, { ask: askToDismiss }),
    editor && linkButton(href('feedback', id), 'Feedback to print')),
    isElsewhere && notice('warning', `${review.claimed_by} is reading this essay too.`, 'If you both give a score, both are kept.'),
    watchNotice(visit, review),
    workspace({
      essay, prompt, editor, isStored: isTeacher, watched: review.watched, isBlind: review.blind,
      scores: (others.length > 0 || essay.score != null)
        && card('Scores so far', essay.score != null && note(`The final score is ${points(essay.score)}.`), ratingRows(others)),
    }),
    can('write') && scoreBar({
      id, name, prompt: rubric, suggestion: essay.score == null ? essay.predicted_score : null, accept: mayAccept && accept,
      ratings: review.ratings, isBlind: review.blind, takesFocus: true, action: 'Save and next', then: next,
      beside: [actionButton('Skip', skipEssay), h('small', { class: 'key-hint' }, h('kbd', {}, 'Enter'), essay.predicted_score && essay.score == null ? ' takes the suggestion' : ' saves')],
    }),
  ];
}
