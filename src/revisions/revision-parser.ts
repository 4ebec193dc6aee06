import { hash } from 'node:crypto';
import type { PageEvent } from '../rule/events.js';
import type { PrefixReader } from '../rule/prefixes.js';
import { type Candidate, findCandidates } from '../rule/rule.js';
import { decodeRule, type Rule } from '../rule/terms.js';
import { readWikitextEvents } from '../rule/wikitext/reader.js';
import { listParameterNames } from '../rule/wikitext/templates.js';
import type { ParsedRevision, TemplateDependencies } from '../sources/revision.js';
import { isInOtherNamespace, listSpellings, type Site } from '../titles/titles.js';
import type { RevisionText, TextScope } from '../traversal/wiki-history.js';
import { getIncludedText, listCalledTitles, toTemplateTitle } from './template-expansion.js';

/** A link that is appended to the text. If it is a sure candidate, nothing in the text hides another one. */
const SENTINEL_TITLE = 'End of the text (philo)';
/** An opening grows by one paragraph at a time up to this many, and then by doubling. */
const MAX_SINGLE_PARAGRAPHS = 20;
/** Spare candidates save a second reading if the first ones are red links. */
const SPARE_CANDIDATES = 3;
export const HIDDEN_TEXT_REASON = 'the text that it had then is hidden or lost';
const NOT_SURE_REASON = "a template may write an earlier link, and a dump can't be rendered";

export const EMPTY_REVISION: ParsedRevision = {
  redirect: null,
  links: null,
  isComplete: false,
  unknown: null,
  dependencies: null,
};

export const hashValues = (...values: unknown[]): string => hash('sha1', JSON.stringify(values), 'base64url');

/** Whether `count` candidates are known, or as many as can be. With 0, whether the kind of page is known. */
export const hasLinks = (parsed: ParsedRevision | null, count: number): boolean =>
  parsed !== null && (parsed.links === null || parsed.isComplete || parsed.links.length >= count);

export interface ParserOptions {
  site: Site;
  rule: Rule;
  canRender: boolean;
  getText(scope: TextScope): Promise<RevisionText>;
}

/** Reads at least `count` candidates from a revision's wikitext: from its lead or, if that has fewer, from all of it. */
export async function parseRevision(title: string, count: number, options: ParserOptions): Promise<ParsedRevision> {
  const { site, rule, getText } = options;
  const isTemplate = isInOtherNamespace(title, site.namespaces);
  const minCount = Math.max(count, decodeRule(rule).nth);
  for (let scope: TextScope = isTemplate ? 'whole' : 'lead'; ; scope = 'whole') {
    const text = await getText(scope);
    if (text === null) return { ...EMPTY_REVISION, unknown: HIDDEN_TEXT_REASON };
    if ('redirect' in text) return { ...EMPTY_REVISION, ...text };
    if (isTemplate)
      return { ...EMPTY_REVISION, links: listCalledTitles(getIncludedText(text.wikitext), site), isComplete: true };
    const parsed = parseArticle({ title, scope, ...text }, minCount, options);
    if (scope === 'whole' || (parsed.links?.length ?? 0) >= minCount) return parsed;
  }
}

/** Yields each title's first candidate. Links to the page itself are left to the resolver: it may have been renamed. */
export function* findDistinctCandidates(events: Iterable<PageEvent>, rule: Rule, site: Site): Generator<Candidate> {
  const seen = new Set<string>();
  for (const candidate of findCandidates(events, rule)) {
    const [title] = listSpellings(candidate.title, site);
    if (!seen.has(title)) yield { ...candidate, title };
    seen.add(title);
  }
}

function parseArticle(
  { title, scope, wikitext }: { title: string; scope: TextScope; wikitext: string },
  count: number,
  options: ParserOptions,
): ParsedRevision {
  const { candidates, opening } = readOpening(`${wikitext}\n\n[[${SENTINEL_TITLE}]]`, count, options);
  const last = candidates.at(-1);
  const reachesEnd = last?.title === SENTINEL_TITLE || candidates.length < count;
  const sure = last?.sure === true && (last.title === SENTINEL_TITLE || !reachesEnd);
  const links = candidates.map((candidate) => candidate.title).filter((link) => link !== SENTINEL_TITLE);
  const parsed = { ...EMPTY_REVISION, links, isComplete: reachesEnd && scope === 'whole' };
  if (!options.canRender) return { ...parsed, unknown: sure ? null : NOT_SURE_REASON };
  const calls = sure ? listCalls(last, options.site) : listCalledTitles(opening, options.site).map(toPlainCall);
  if (sure && calls.length === 0) return parsed;
  return { ...parsed, dependencies: { opening: hashValues(title, opening.trimEnd()), scope, sure, calls } };
}

/** Returns `count` candidates, and spare ones from the same paragraph that depend on no further template. */
function readOpening(
  wikitext: string,
  count: number,
  { site, rule }: ParserOptions,
): { candidates: Candidate[]; opening: string } {
  let [prefixLength, paragraphCount, openingLength] = [0, 0, wikitext.length];
  const readPrefix: PrefixReader = (minLength) => {
    const blankLine = wikitext.indexOf('\n\n', ++paragraphCount > MAX_SINGLE_PARAGRAPHS ? minLength : prefixLength);
    prefixLength = blankLine < 0 ? wikitext.length : blankLine + 2;
    return { text: wikitext.slice(0, prefixLength), isComplete: blankLine < 0, length: prefixLength };
  };
  const candidates: Candidate[] = [];
  for (const candidate of findDistinctCandidates(readWikitextEvents(readPrefix, site, ''), rule, site)) {
    const required = candidates[count - 1];
    const isSpare =
      prefixLength === openingLength && candidate.sure && candidate.templateCalls === required?.templateCalls;
    if (required && !isSpare) break;
    if (candidates.push(candidate) === count) openingLength = prefixLength;
    if (candidates.length === count + SPARE_CANDIDATES) break;
  }
  return { candidates, opening: wikitext.slice(0, openingLength) };
}

type TemplateCall = TemplateDependencies['calls'][number];

const toPlainCall = (title: string): TemplateCall => ({ title, parameters: [], isAssumedBox: false });

function listCalls({ templateCalls = [] }: Candidate, site: Site): TemplateCall[] {
  return templateCalls.flatMap((call) => {
    const title = toTemplateTitle(call.name, site);
    return title ? { title, parameters: listParameterNames(call), isAssumedBox: call.isAssumedBox } : [];
  });
}
