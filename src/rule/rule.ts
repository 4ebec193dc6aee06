import type { Link, PageEvent, SkipReason, TemplateUse } from './events.js';
import { decodeRule, getFilterReason, type Rule } from './terms.js';

/** A page's stored links are this many, and the chosen one. */
export const MAX_STORED_LINKS = 10;

/** A link that counts if it turns out to lead to another article. */
export interface Candidate extends Partial<TemplateUse> {
  /** Decoded, with spaces, before redirects. */
  title: string;
  text: string;
  /** Its index among the page's prose links, from 1. */
  position: number;
  /** False if a template, or markup that the wikitext reader does not model, could change the candidates up to this one. */
  sure: boolean;
}

/**
 * A link in prose to the title of another article, whatever the rule. Red links are included, since wikitext does not
 * show them: so both readers give the same positions.
 */
export interface ProseLink extends Pick<Candidate, 'title' | 'text' | 'position'> {
  inParentheses: boolean;
  italic: boolean;
  /** False if a template, or markup that the wikitext reader does not model, could change the prose links up to this one. */
  sure: boolean;
}

/** Called for each skipped link, with the reason. */
export type OnSkip = (link: Pick<Link, 'title' | 'text'>, reason: SkipReason) => void;

/** Only a lookup can tell a title like `nds:Hamborg` from an interwiki link, which has no position. */
const MAY_BE_INTERWIKI = /^[a-z-]+:\S/i;

/** The state of the text after the events so far. */
class TextState {
  inProse = false;
  proseLinkCount = 0;
  /** What the reader may have got wrong so far. `depth` is that of the parentheses. */
  private readonly uncertain = { anyLink: false, linkInParentheses: false, italicLink: false, depth: false };
  private italic = false;
  private depth = 0;

  /** Whether the prose links so far, with their flags, are those of the rendered page. */
  get isExact(): boolean {
    return !Object.values(this.uncertain).includes(true);
  }

  /** Whether the candidates so far are those of the rendered page. */
  isSure(rule: Rule): boolean {
    const { parentheses, italics } = decodeRule(rule);
    const { anyLink, linkInParentheses, italicLink, depth } = this.uncertain;
    return !(anyLink || (parentheses ? linkInParentheses : depth) || (italics && italicLink));
  }

  getFlags(link: Link): Pick<ProseLink, 'inParentheses' | 'italic'> {
    return { inParentheses: this.depth > 0, italic: this.italic || link.italic };
  }

  isProseLink({ miss }: Link): boolean {
    return this.inProse && (miss === undefined || miss === 'red link');
  }

  apply(event: PageEvent): void {
    if (event.type === 'text') this.countParentheses(event.text);
    else if (event.type === 'link') this.proseLinkCount += Number(this.isProseLink(event.link));
    else if (event.type === 'italics') this.italic = event.on;
    else if (event.type === 'block') {
      this.inProse = event.prose;
      this.depth = 0;
    } else if (event.type === 'ambiguity') {
      const { uncertain, depth } = this;
      if (event.scope === 'block') uncertain.depth ||= depth > 0;
      else if (event.scope === 'italic link') uncertain.italicLink = true;
      else if (event.scope === 'link' && depth > 0) uncertain.linkInParentheses = true;
      else uncertain.anyLink = true;
    }
  }

  private countParentheses(text: string): void {
    for (const bracket of text.match(/[()（）]/g) ?? []) {
      if (bracket === '(' || bracket === '（') this.depth++;
      else if (this.depth > 0) this.depth--;
    }
  }
}

/** Spreading `before` would make a census slower. */
function toCandidate({ title, text }: Link, position: number, sure: boolean, before?: TemplateUse): Candidate {
  if (!before) return { title, text, position, sure };
  const { templateCalls, templates, assumedBoxes } = before;
  return { title, text, position, sure, templateCalls, templates, assumedBoxes };
}

/** Yields the links that pass the rule's filter. It is lazy, because only the resolver knows how many it needs. */
export function* findCandidates(
  events: Iterable<PageEvent>,
  rule: Rule,
  onSkip?: OnSkip,
): Generator<Candidate, undefined> {
  const state = new TextState();
  for (const event of events) {
    state.apply(event);
    if (event.type === 'link') {
      const { link, sure, before } = event;
      const reason = state.inProse ? (getFilterReason(rule, state.getFlags(link)) ?? link.miss) : 'not prose';
      if (reason) onSkip?.(link, reason);
      else {
        yield toCandidate(link, state.proseLinkCount, sure && state.isSure(rule), before);
      }
    } else if (event.type === 'not-prose' && onSkip) for (const link of event.links()) onSkip(link, event.kind);
  }
}

/** Yields all of a page's prose links, lazily. */
export function* findProseLinks(events: Iterable<PageEvent>): Generator<ProseLink, undefined> {
  const state = new TextState();
  let isPositionSure = true;
  for (const event of events) {
    state.apply(event);
    if (event.type !== 'link' || !state.isProseLink(event.link)) continue;
    const { link, before } = event;
    const { title, text } = link;
    const isFromWikitext = before !== undefined;
    isPositionSure &&= !(isFromWikitext && MAY_BE_INTERWIKI.test(title));
    const sure = event.sure && isPositionSure && state.isExact;
    yield { position: state.proseLinkCount, title, text, ...state.getFlags(link), sure };
  }
}

/** Returns the rows of the `links` table for a page: its first prose links, and the one at `chosenPosition`. */
export function listStoredLinks(events: Iterable<PageEvent>, chosenPosition = 0): ProseLink[] {
  return findProseLinks(events)
    .take(Math.max(MAX_STORED_LINKS, chosenPosition))
    .filter(({ position }) => position <= MAX_STORED_LINKS || position === chosenPosition)
    .toArray();
}
