// One chosen file: how it will be read, and the drop-downs that put that right. Nothing is stored until `upload`.
/** @import { Query } from '../lib/navigation.js' */
/** @import { Batch, Preview } from '../lib/types.js' */
/** @typedef {Record<string, string>} Mapping The column for each field. An empty one is not read. */
/** @typedef {ReturnType<typeof filePreview>} FilePreview */
import { send } from '../lib/api.js';
import { fill, h, keepingFocus, randomToken } from '../lib/dom.js';
import { NONE, counted, listed, points, quoted, shortened, words } from '../lib/format.js';
import { plainly } from '../lib/wording.js';
import { shownText } from '../essay/text.js';
import { card, lead, note, notice, stack, table } from '../ui/blocks.js';
import { problem } from '../ui/feedback.js';
import { field, select } from '../ui/forms.js';
import { failedRows, filesLeftOut } from './failures.js';

const FAILURES_SHOWN = 10;

/** @type {Record<string, string>} */
const FIELDS = {
  text: 'Essay text', author: 'Student', id: 'Essay ID', group: 'Class', score: 'Final score', l1: 'First language', submitted_at: 'Handed in',
  prompt: 'Its own prompt',
};

/** The service finds a trait by its letters and digits, and a comma would end the pair. @param {string} name */
const plainField = (name) => name.replace(/[,=]/g, '');

/** @param {Mapping} mapping */
const written = (mapping) => Object.entries(mapping).map(([name, column]) => `${plainField(name)}=${column}`).join(',');

/** @param {Preview} preview @param {Query} options */
const goodRows = ({ total, failed, repeated, unchanged }, options) => total - failed - unchanged - (options.duplicates === 'skip' ? repeated : 0);

/** @param {Preview} preview @param {Query} options */
function summary(preview, options) {
  const { failed, repeated, unanswered, unchanged, replaces } = preview;
  const good = goodRows(preview, options);
  return lead(
    options.update ? `${counted(good, 'essay')} will be updated.` : `${counted(good, 'essay')} will be added.`,
    repeated > 0 && ` ${counted(repeated, 'row repeats', 'rows repeat')} an essay that is here already, and will be ${options.duplicates === 'skip' ? 'skipped' : 'stored again'}.`,
    unchanged > 0 && ` ${counted(unchanged, 'row is', 'rows are')} stored already.`,
    replaces > 0 && ` ${counted(replaces, 'row')} ${options.overrule ? 'will' : 'would'} replace a score that a person gave.`,
    unanswered > 0 && ` ${counted(unanswered, 'student')} gave no answer.`,
    failed > 0 && ` ${counted(failed, 'row')} will fail.`);
}

/** @param {Preview['essays']} essays */
const firstEssays = (essays) => table('The first essays', ['Student', 'Essay ID', 'Class', 'Score', 'Text'], essays.map((essay) => [
  essay.author ?? NONE, shortened(essay.id ?? NONE, 40), essay.group ?? NONE, points(essay.score), shortened(shownText(essay.text ?? NONE, essay.format).join(''), 110),
]));

/** @param {File} file @param {() => void} onChange Called whenever what would be uploaded has changed. */
export function filePreview(file, onChange) {
  const body = stack();
  const element = card(file.name, body);
  /** @type {Mapping} */
  let mapping = {};
  /** @type {{options: Query, traits: string[]}} */
  let settings = { options: {}, traits: [] };
  /** @type {Preview | null} */
  let shown = null;
  /** @type {string[]} */
  let headings = [];
  let reading = new AbortController();
  let token = '';
  let hasSuggested = false;

  const query = () => ({ ...settings.options, filename: file.name, columns: written(mapping) });

  /** @param {Mapping} read */
  function dropDowns(read) {
    const fields = [...Object.entries(FIELDS), ...settings.traits.map((name) => [`traits.${name}`, words(name)])];
    return headings.length > 0 && [
      note('Check that each is read from the right column.'),
      h('div', { class: 'fields wide' }, fields.map(([name, label]) => {
        const control = select(name, [['', 'Not read'], ...headings.map((heading) => [heading, heading])], mapping[name] ?? read[name] ?? read[plainField(name)]);
        control.addEventListener('change', () => {
          mapping[name] = control.value;
          refresh();
        });
        return field(label, control);
      })),
    ];
  }

  /** @param {Preview} preview */
  function report(preview) {
    const { columns: { read, ignored }, essays, errors, failed } = preview;
    const needsColumn = preview.problem && headings.length > 0 && !read.text;
    return [
      needsColumn ? notice('warning', 'Which column holds the essays?', 'Choose it under “Essay text”.')
        : preview.problem ? notice('bad', plainly(preview.problem)) : summary(preview, settings.options),
      preview.notes.map((text) => notice('warning', plainly(text))),
      dropDowns(read),
      !preview.problem && note(`Read as ${preview.format}.`, ignored.length > 0 && ` Not read: ${listed(ignored.map(quoted))}.`),
      filesLeftOut(preview),
      essays.length > 0 && [h('h3', {}, 'The first essays, as they will be read'), firstEssays(essays)],
      errors.length > 0 && [h('h3', {}, failed > FAILURES_SHOWN ? `The first ${FAILURES_SHOWN} rows that will fail` : 'Rows that will fail'), failedRows(errors.slice(0, FAILURES_SHOWN))],
    ];
  }

  /** @param {AbortSignal} signal @returns {Promise<Preview>} */
  async function read(signal) {
    /** @type {Preview} */
    const preview = await send('POST', '/batches', { query: { ...query(), preview: true }, file, repeatable: true, signal });
    const { read: used, ignored, suggested } = preview.columns;
    headings = [...new Set([...headings, ...Object.values(used), ...ignored])];
    if (hasSuggested || !Object.keys(suggested).length) return preview;
    hasSuggested = true;
    mapping = { ...suggested, ...mapping };
    return read(signal);
  }

  async function refresh() {
    reading.abort();
    reading = new AbortController();
    const { signal } = reading;
    shown = null;
    token = randomToken(12);
    if (!body.hasChildNodes()) fill(body, note('Reading the file…'));
    element.setAttribute('aria-busy', 'true');
    onChange();
    const [outcome] = await Promise.allSettled([read(signal)]);
    if (signal.aborted) return;
    shown = outcome.status === 'fulfilled' ? outcome.value : null;
    element.removeAttribute('aria-busy');
    keepingFocus(body, () => fill(body, outcome.status === 'fulfilled' ? report(outcome.value) : [problem(outcome.reason), dropDowns({})]));
    onChange();
  }

  return {
    element,
    /** @param {typeof settings} next */
    use(next) {
      // Another sheet has other columns.
      if (next.options.sheet !== settings.options.sheet) [mapping, headings, hasSuggested] = [{}, [], false];
      settings = next;
      return refresh();
    },
    isReading: () => element.hasAttribute('aria-busy'),
    rows: () => (shown && !shown.problem ? goodRows(shown, settings.options) : 0),
    /** A second try, after a lost reply, gets the batch of the first. @returns {Promise<Batch>} */
    upload: () => send('POST', '/batches', { query: query(), file, headers: { 'Idempotency-Key': token }, repeatable: true }),
  };
}
