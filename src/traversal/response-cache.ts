import { PhiloError } from '../errors.js';
import type { PageEvent } from '../rule/events.js';
import { findCandidates } from '../rule/rule.js';
import type { Article, PageContent } from './page-source.js';

/** Bounds the memory to about a gigabyte. Further pages are fetched for each rule. */
const MAX_RESPONSES = 50_000;
/** No rule needs more than 10 distinct articles. The rest allow for links that turn out to lead nowhere. */
const MAX_LINKS = 40;

export interface PageResponse {
  content: PageContent;
  readAt: string;
}

/** Keeps a source's responses in a compact form, so that walks under several rules fetch each page once. */
export class ResponseCache {
  private readonly responses = new Map<string, PageResponse>();

  get(title: string, rendered: boolean): PageResponse | undefined {
    const response = this.responses.get(title);
    return rendered && response?.content.kind === 'article' && response.content.markup !== 'html'
      ? undefined
      : response;
  }

  /** Returns the compact response. */
  add(title: string, { content, readAt }: PageResponse): PageResponse {
    const isRendered = content.kind === 'article' && content.markup === 'html';
    const response = { content: isRendered ? compactArticle(content) : content, readAt };
    if (this.responses.size >= MAX_RESPONSES) return response;
    this.responses.set(title, response);
    if (content.kind === 'article' && !this.get(content.title, true)) this.responses.set(content.title, response);
    return response;
  }
}

/** Replaces a page's HTML, which may take megabytes, by the prose events up to its first links. */
function compactArticle({ events: readEvents, ...article }: Article): Article {
  const prefix: PageEvent[] = [];
  const recordedEvents = Iterator.from(readEvents()).filter(
    (event) => event.type !== 'not-prose' && prefix.push(event),
  );
  const titles = new Set<string>();
  const isTruncated = findCandidates(recordedEvents, 'strict').some(
    ({ title }) => titles.add(title).size === MAX_LINKS,
  );
  // A substring would keep the whole HTML alive.
  return createArticle(...structuredClone([article, prefix] as const), isTruncated);
}

function createArticle(article: Omit<Article, 'events'>, prefix: readonly PageEvent[], isTruncated: boolean): Article {
  function* events(): Generator<PageEvent> {
    yield* prefix;
    if (isTruncated) throw new PhiloError(`the rule chooses none of its first ${MAX_LINKS} links`);
  }
  return { ...article, events };
}
