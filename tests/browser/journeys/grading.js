import assert from 'node:assert/strict';
import { addPrompt, api, essaysOf, journey, nextOnDesk, sampleEssays } from '../support/app.js';

const unscored = (prompt, count) => sampleEssays.slice(0, count).map(({ text }, index) => ({ id: `${prompt}-${index + 1}`, text }));
const ratingsOf = async (id) => (await api('GET', `/essays/${id}/ratings`)).items.map(({ rater, score }) => [rater, score]).sort();

journey('from a new prompt to final grades and printed feedback', {}, async (teacher) => {
  const { page, network, visit, field, press, follow, see, seeHeading } = teacher;
  await visit('new-prompt');
  await field('Title').fill('Teams at work');
  await field('Question').fill('What do teams gain?');
  await field('Text of source 1').fill('A group has a wider range of knowledge and skills than any single person. A group spreads the risk of a decision among its members.');
  await press('Add a key point');
  await page.keyboard.type('A group has a wider range of knowledge and skills.');
  await press('Add a trait');
  await page.keyboard.type('Clarity');
  await press('Save prompt');
  await see('No essays yet.');

  await follow('Upload essays');
  const texts = [
    'A group has a wider range of knowledge and skills than any single person. That is why I like teams.',
    'I would rather work alone, since meetings take up most of my day and little comes of them.',
    'In a team the risk of a decision is spread among the members, so people dare to try more.',
  ];
  const sheet = ['Name,Essay', ...texts.map((text, index) => `student-${index},"${text}"`)].join('\n');
  await field('Files').setInputFiles({ name: 'class.csv', mimeType: 'text/csv', buffer: Buffer.from(sheet) });
  await press('Upload 3 essays');
  await follow('Go to grading');
  await follow('Grade the first essays');
  await field('Your name').fill('rater-a');
  await press('Start grading');

  const lost = network.loseReply(/^PUT .*\/ratings\//);
  let name;
  for (const score of ['2', '3', '4']) {
    name = await nextOnDesk(teacher, name);
    await see('What do teams gain?');
    await see(/^Key points: \d of 1$/);
    await teacher.assertPlainWords();
    // The score has the focus, and gets it back from a reader who types a digit.
    if (score === '3') await page.locator('.sources').focus();
    for (const key of [score, 'Tab', '5', 'Tab']) await page.keyboard.press(key);
    await page.keyboard.type('Well argued.\n');
  }
  await lost;
  await seeHeading('Every essay has its final score');
  const essays = await essaysOf('teams-at-work');
  assert.deepEqual(essays.map(({ score, traits }) => [score, traits.Clarity]).sort(), [[2, 5], [3, 5], [4, 5]]);

  await follow('See the grades');
  await follow('student-0');
  await follow('Feedback to print');
  await seeHeading('Feedback for student-0');
  await see('Well argued.');
  await see('Clarity: 5 out of 5');
  await see('words come straight from the source');
  assert.doesNotMatch(await teacher.textOf('main'), /Suggested/);
});

journey('letters over a score are refused, and clearing is its own action', { name: 'rater-a' }, async ({ visit, field, press, confirm, see }) => {
  await addPrompt('letters', unscored('letters', 1));
  await api('PUT', '/essays/letters-1/ratings/rater-a', { score: 3 });
  await visit('essays/letters-1');
  for (const [typed, refusal] of [['abc', '“abc” is not one'], ['', 'Type a score first'], ['9', 'must lie from 1 to 5']]) {
    await field('Score').fill(typed);
    await field('Score').press('Enter');
    await see(refusal);
  }
  assert.deepEqual(await ratingsOf('letters-1'), [['rater-a', 3]]);
  await press('Withdraw my score');
  await confirm('Withdraw');
  await see('Not graded yet.');
  assert.deepEqual(await ratingsOf('letters-1'), []);
});

journey('two people score one essay, and both scores are kept', { name: 'rater-a' }, async (first, another) => {
  await addPrompt('two', unscored('two', 1), { review: { raters: 2 } });
  const [second, namesake] = [await another({ name: 'rater-b' }), await another({ name: 'rater-a' })];
  for (const person of [first, second, namesake]) await person.visit('essays/two-1');
  for (const [person, score, answer] of [[first, '3', 'It needs another rater.'], [second, '4', 'The final score is 3.5.'], [namesake, '1', 'Save again to replace it.']]) {
    await person.field('Score').fill(score);
    await person.press('Save score');
    await person.see(answer);
  }
  assert.deepEqual(await ratingsOf('two-1'), [['rater-a', 3], ['rater-b', 4]]);
});

journey('what is typed while a save is on its way is kept', { name: 'rater-a' }, async ({ page, network, visit, field, press, seeHeading }) => {
  await addPrompt('slow', unscored('slow', 1));
  await visit('essays/slow-1');
  await field('Score').fill('4');
  const save = network.holdReply(/^PUT .*\/ratings\//);
  await press('Save score');
  await save.arrived;
  await field('Comment for the student').fill('A second thought');
  save.release();
  await page.getByRole('button', { name: 'Withdraw my score' }).waitFor();
  await seeHeading('slow-1');
  await page.keyboard.type('.');
  assert.equal(await field('Comment for the student').inputValue(), 'A second thought.');
});

journey('two raters get different essays, a skipped one is let go, and blind ones see no other score', { name: 'rater-a' }, async (first, another) => {
  await addPrompt('blind', unscored('blind', 3), { review: { raters: 2, blind: true } });
  for (const id of ['blind-1', 'blind-2', 'blind-3']) await api('PUT', `/essays/${id}/ratings/rater-z`, { score: 2 });
  const second = await another({ name: 'rater-b' });
  const names = [];
  for (const person of [first, second]) {
    await person.visit('grade?prompt=blind');
    await person.press('Start grading');
    names.push(await nextOnDesk(person));
  }
  await first.see('You are grading blind.');
  assert.doesNotMatch(await first.textOf('main'), /rater-z/);
  await first.press('Skip');
  names.push(await nextOnDesk(first, names[0]));
  assert.equal(new Set(names).size, 3);
  assert.equal((await api('GET', `/essays/${names[0]}/review`)).claimed_by, null);
});

journey('a watch phrase puts its essay first, and is shown in the text', { name: 'rater-a' }, async ({ visit, field, press, button, see, seeHeading, textOf }) => {
  await visit('settings');
  await field('Phrases, one on each line').fill('afraid to go home');
  await press('Save phrases');
  await see('The settings are saved.');
  await addPrompt('watch', [...unscored('watch', 1), { id: 'worried', text: 'Teams are fine. I stay late since I am afraid to go home these days.' }]);
  await visit('grade?prompt=watch');
  await press('Start grading');
  await seeHeading('worried');
  assert.equal(await textOf('.watched'), 'afraid to go home');
  await press('I have read it');
  await button('I have read it').waitFor({ state: 'detached' });
  await press('Skip');
  await seeHeading('watch-1');
});

journey('typing leaves a long essay where it is, and replaces a score that is there', { name: 'rater-a' }, async ({ page, visit, field }) => {
  await addPrompt('long', [{ id: 'long-1', text: sampleEssays.slice(0, 8).map(({ text }) => text).join('\n\n') }]);
  await api('PUT', '/essays/long-1/ratings/rater-a', { score: 2 });
  await visit('grade/long-1');
  await page.evaluate(() => window.scrollTo(0, 400));
  for (const key of ['3', 'Tab']) await page.keyboard.press(key);
  await page.keyboard.type('A comment of some length');
  assert.deepEqual([await field('Score').inputValue(), await page.evaluate(() => window.scrollY)], ['3', 400]);
  assert.ok(await page.getByText('Comment for the student').evaluate((label) => label.scrollWidth <= label.clientWidth));
});

journey('phrases that are not saved say so, and two admins lose none', {}, async (first, another) => {
  const second = await another({});
  for (const [admin, phrase] of [[first, 'first phrase'], [second, 'second phrase']]) {
    await admin.visit('settings');
    await admin.field('Phrases, one on each line').fill(phrase);
  }
  await first.field('Share of answers that must be right (%)').fill('90%');
  await first.press('Save language settings');
  await first.see('The settings are saved.');
  await first.see('Not saved yet');
  await first.press('Save phrases');
  await first.page.getByText('Not saved yet').filter({ visible: true }).waitFor({ state: 'detached' });
  await second.press('Save phrases');
  await second.see('Someone changed the phrases');
  await second.press('Save phrases');
  await second.see('The settings are saved.');
  const { settings } = await api('GET', '/tenant');
  assert.deepEqual([settings.watch_phrases, settings.language_precision], [['second phrase', 'first phrase'], 0.9]);
  await api('PATCH', '/tenant', { language_precision: null });
});
