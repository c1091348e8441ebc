// An essay beside its sources. A mark is a thin line until it is opened: then it says what it rests on.
/** @import { Essay, Item, Mark, Passage, SourceSpan, Span } from '../lib/types.js' */
/** @import { Editor } from './feedback-editor.js' */
/** @import { Shown } from './text.js' */
/** @typedef {ReturnType<typeof reader>} Reader */
import { h } from '../lib/dom.js';
import { capitalised, quoted } from '../lib/format.js';
import { note, stack } from '../ui/blocks.js';
import { itemInWords, placesOf } from './items.js';
import { KINDS, marksOf, passagesOf } from './marks.js';
import { prose, quotation, scrollPaneTo } from './prose.js';
import { excerpt, shownText, widened } from './text.js';

/** @param {Mark[]} marks */
function legend(marks) {
  const items = Object.entries(KINDS).flatMap(([kind, { name }]) => {
    const found = marks.filter((mark) => mark.kind === kind).length;
    return found ? [h('li', {}, h('mark', { class: kind }, name), ` ${found}`)] : [];
  });
  return items.length ? h('ul', { class: 'legend', 'aria-label': 'Marks' }, items) : note('Nothing is marked as taken from a source.');
}

/** So that an opened note does not part a sentence from its full stop. @param {Shown} shown @param {Span} span */
function withPunctuation(shown, { start, end }) {
  while (/^[.,;:!?"”’)]\s*$/.test(shown[end] ?? '')) end += 1;
  return { start, end };
}

/** @param {string} inEssay @param {string} inSource */
function difference(inEssay, inSource) {
  if (!inSource) return `The essay adds ${quoted(inEssay)}.`;
  if (!inEssay) return `The essay leaves out ${quoted(inSource)}.`;
  return `The essay has ${quoted(inEssay)} where the source has ${quoted(inSource)}.`;
}

/** @param {Mark} mark @param {Shown} essay @param {Map<string, Shown>} sources */
function explanation({ kind, source, also = [], differs, confidence, isPartlyQuoted }, essay, sources) {
  /** @param {SourceSpan} span */
  const textOf = ({ name }) => sources.get(name) ?? [];
  const doubt = confidence != null && ` About ${Math.min(9, Math.round(confidence * 10))} in 10 such marks are right.`;
  return h('div', { class: `mark-note ${kind}`, role: 'status' },
    h('p', {}, h('strong', {}, `${KINDS[kind].sentence} ${quoted(capitalised(source.name))}:`)),
    h('blockquote', {}, quotation(textOf(source), source, differs?.source)),
    differs && h('p', {}, difference(excerpt(essay, differs.essay).trim(), excerpt(textOf(source), differs.source).trim())),
    isPartlyQuoted && h('p', {}, 'Some of it is inside quotation marks, and some is not.'),
    also.map((other) => [note(`It also draws on ${quoted(capitalised(other.name))}:`), h('blockquote', {}, excerpt(textOf(other), other))]),
    doubt && note(doubt));
}

/**
 * @param {Essay} essay @param {Passage[]} sources
 * @param {Record<string, Span[]>} styles The stretches of the essay that get each class.
 * @param {Editor | null} editor
 */
export function reader(essay, sources, styles, editor) {
  const itemOf = (/** @type {Mark} */ mark) => editor?.marks.find((item) => item.essay?.start === mark.essay.start);
  const marks = marksOf(essay).filter((mark) => !itemOf(mark)?.hidden);
  const shown = shownText(essay.text ?? '', essay.format);
  const sourceTexts = new Map(sources.map(({ name, text }) => [name, shownText(text)]));
  /** @type {{element: HTMLElement, explained: HTMLElement} | null} */
  let opened = null;

  function close() {
    if (opened?.element.role) opened.element.setAttribute('aria-expanded', 'false');
    opened?.explained.remove();
    opened = null;
    essayProse.light([]);
    lightSources([]);
  }

  /** Returns whether it is now open. @param {HTMLElement} element @param {HTMLElement} explained */
  function toggle(element, explained) {
    const wasOpen = opened?.element === element;
    close();
    if (wasOpen) return false;
    opened = { element, explained };
    if (element.role) element.setAttribute('aria-expanded', 'true');
    (element.closest('mark') ?? element).after(explained);
    explained.scrollIntoView({ block: 'nearest' });
    return true;
  }

  /** @param {Mark} mark @param {HTMLElement} element */
  function toggleMark(mark, element) {
    const explained = explanation(mark, shown, sourceTexts);
    const item = itemOf(mark);
    explained.append(stack(editor && (item ? [note(`The student reads: ${item.detail}`), editor.controls(item)] : note('The student is not shown this mark.'))));
    if (toggle(element, explained)) scrollPaneTo(sourcePane, lightSources(passagesOf(mark)));
  }

  /** @param {Item} error */
  const errorOpeners = (error) => placesOf(error).map((span) => ({
    span: widened(shown, span),
    open: (/** @type {HTMLElement} */ element) => toggle(element, h('div', { class: 'mark-note slip', role: 'status' }, itemInWords(error), editor?.controls(error))),
  }));

  /** Returns where the first of them starts. @param {SourceSpan[]} passages */
  function lightSources(passages) {
    const lit = sourceProse.map(({ name, text }) => ({ name, node: text.light(passages.filter((span) => span.name === name)) }));
    return lit.find(({ name }) => name === passages[0]?.name)?.node;
  }

  const essayProse = prose(shown, {
    openers: marks.map((mark) => ({
      span: withPunctuation(shown, mark.essay), kind: mark.kind, name: KINDS[mark.kind].name, open: (element) => toggleMark(mark, element),
    })),
    slips: editor?.errors.flatMap(errorOpeners),
    styles: { differs: marks.flatMap(({ differs }) => (differs ? [differs.essay] : [])), ...styles },
  });
  const sourceProse = [...sourceTexts].map(([name, text]) => {
    const used = marks.flatMap(passagesOf).filter((span) => span.name === name);
    const differs = marks.flatMap((mark) => (mark.differs && mark.source.name === name ? [mark.differs.source] : []));
    return { name, text: prose(text, { styles: { used, differs } }) };
  });

  const essayPane = h('section', { class: 'card essay-text', 'aria-label': 'Essay' },
    h('div', { class: 'spread' }, h('h2', {}, 'Essay'), essay.evidence?.similarity && essay.text != null && legend(marks)),
    essay.text == null ? note('The text is no longer kept. Only its figures remain.') : essayProse.element,
    h('p', { class: 'note on-screen' }, marks.length > 0 && 'Select an underlined sentence to see what it draws on. ',
      Boolean(editor?.errors.length) && 'Select a shaded word to see its correction.'));
  const sourcePane = h('section', { class: 'card sources', tabindex: 0, 'aria-label': 'Sources' },
    sourceProse.map(({ name, text }) => [h('h2', {}, `Source: ${capitalised(name)}`), text.element]));
  essayPane.addEventListener('keydown', (event) => event.key === 'Escape' && close());

  return {
    essayPane,
    sourcePane: sources.length > 0 && sourcePane,
    /** @param {Span[]} spans */
    showInEssay(spans) {
      close();
      essayProse.light(spans.map((span) => widened(shown, span)))?.scrollIntoView({ block: 'center' });
    },
    /** @param {SourceSpan} span */
    showInSource(span) {
      close();
      const node = lightSources([span]);
      scrollPaneTo(sourcePane, node);
      node?.scrollIntoView({ block: 'nearest' });
    },
    /** @param {SourceSpan} span */
    sourceWords: (span) => excerpt(sourceTexts.get(span.name) ?? [], span),
  };
}
