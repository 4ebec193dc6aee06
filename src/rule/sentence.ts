import type { PageEvent } from './events.js';

/** A sentence, with the offsets of a link's text in it. */
export interface LinkSentence {
  text: string;
  linkStart: number;
  linkEnd: number;
}

/** Stands for the link while the sentence is cleaned up. It is a noncharacter, which no valid text contains. */
const LINK_PLACEHOLDER = '\uffff';

/** Passes events through, and keeps the text needed for the sentence around the latest link. */
export class SentenceTracker {
  private blockText = '';
  private linkStart = 0;
  private linkEnd = 0;
  private readonly iterator: Iterator<PageEvent>;

  constructor(events: Iterable<PageEvent>) {
    this.iterator = events[Symbol.iterator]();
  }

  /** Closing this generator leaves the source open, for `readLinkSentence`. */
  *trackEvents(): Generator<PageEvent, undefined> {
    for (let step = this.iterator.next(); !step.done; step = this.iterator.next()) {
      const event = step.value;
      if (event.type === 'block') this.blockText = '';
      if (event.type === 'link') this.linkStart = this.blockText.length;
      this.blockText += getText(event);
      if (event.type === 'link') this.linkEnd = this.blockText.length;
      yield event;
    }
  }

  /** Consumes the rest of the block, so call it last. */
  readLinkSentence(): LinkSentence {
    const { iterator, linkStart, linkEnd } = this;
    for (let step = iterator.next(); !step.done && step.value.type !== 'block'; step = iterator.next()) {
      this.blockText += getText(step.value);
    }
    const block = this.blockText.replace(/[\s\uffff]/g, ' ');
    const [start, end] = findSentence(block, linkStart, linkEnd);
    const [, leading, label, trailing] =
      /^( ?)(.*?)( ?)$/.exec(block.slice(linkStart, linkEnd).replace(/ +/g, ' ')) ?? [];
    const sentence = block.slice(start, linkStart) + leading + LINK_PLACEHOLDER + trailing + block.slice(linkEnd, end);
    const [before, after] = removeEmptyBrackets(sentence.replace(/ +/g, ' ')).trim().split(LINK_PLACEHOLDER);
    return { text: before + label + after, linkStart: before.length, linkEnd: before.length + label.length };
  }
}

/** Returns the offsets of the sentences that overlap the range from `linkStart` to `linkEnd`. */
function findSentence(block: string, linkStart: number, linkEnd: number): [start: number, end: number] {
  let start = 0;
  for (const { segment, index } of new Intl.Segmenter('en', { granularity: 'sentence' }).segment(block)) {
    const end = index + segment.length;
    // "J. R. R." and "St." end no sentence.
    if (/(^|[\s.(])\p{Lu}\p{Ll}?\.\s*$/u.test(segment)) continue;
    if (end <= linkStart) start = end;
    else if (end >= linkEnd) return [start, end];
  }
  return [start, block.length];
}

const EMPTY_BRACKETS = / ?[(（[][ ,;:/，；：、\p{Cf}]*[)）\]]/gu;
const MAX_BRACKET_DEPTH = 10;

/** Pronunciations and footnotes are left out of the text, but the brackets and separators around them are not. */
function removeEmptyBrackets(sentence: string): string {
  let text = sentence.replace(/ \/ ?\/(?!\w)/g, '');
  for (let depth = 0; depth < MAX_BRACKET_DEPTH; depth++) text = text.replace(EMPTY_BRACKETS, '');
  return text
    .replaceAll(' ,', ',')
    .replace(/[,;:](?: ?[,;])+/g, (run) => run.slice(-1))
    .replace(/([(（])[ ,;，；、]+/g, '$1')
    .replace(/[ ,;:，；：、]{1,5}([)）])/g, '$1');
}

function getText(event: PageEvent): string {
  if (event.type === 'link') return event.link.text;
  return event.type === 'text' ? event.text : '';
}
