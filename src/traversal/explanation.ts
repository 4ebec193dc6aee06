import type { Markup } from '../graph/page.js';
import type { SkipReason } from '../rule/events.js';
import { resolveLink } from '../rule/resolver.js';
import { findCandidates, type OnSkip } from '../rule/rule.js';
import { SentenceTracker } from '../rule/sentence.js';
import type { Rule } from '../rule/terms.js';
import type { Destination } from '../titles/destination.js';
import { type Site, titleToUrl } from '../titles/titles.js';
import { resolveCandidate } from './first-link.js';
import type { Article } from './page-source.js';

/** How a rule chose an article's link. All text is plain text. */
export interface Explanation {
  title: string;
  url: string;
  revision: number | null;
  /** The URL of that revision. */
  permalink: string | null;
  rule: Rule;
  markup: Markup;
  /** The sentence that contains the link. */
  sentence: string | null;
  /** The offsets of the link's text in `sentence`. */
  linkRange: [start: number, end: number] | null;
  /** Null for a dead end. `title` is as written; `article` is after redirects. */
  link: { text: string; title: string; article: string; sure: boolean } | null;
  /** Set if the source has only the article's lead, so that a dead end is not sure. */
  leadOnly: boolean;
  /** The earlier links, each with the reason why it was skipped. */
  passedOver: { text: string; title: string; reason: SkipReason }[];
}

interface ExplainOptions {
  site: Site;
  rule: Rule;
  find(linkTitle: string): Promise<Destination<string>>;
  getPermalink(revision: number): string | null;
}

export async function explainArticle(article: Article, options: ExplainOptions): Promise<Explanation> {
  const { site, rule } = options;
  const { title, revision, markup, leadOnly = false } = article;
  const passedOver: Explanation['passedOver'] = [];
  const onSkip: OnSkip = (link, reason) => passedOver.push({ text: link.text, title: link.title, reason });
  const tracker = new SentenceTracker(article.events(true));
  const chosen = await resolveLink(findCandidates(tracker.trackEvents(), rule, onSkip), {
    self: title,
    rule,
    locate: (link) => resolveCandidate(link, article, (linkTitle) => options.find(linkTitle)),
    onSkip,
  });
  const sentence = chosen && tracker.readLinkSentence();
  return {
    title,
    url: titleToUrl(title, site),
    revision,
    permalink: revision === null ? null : options.getPermalink(revision),
    rule,
    markup,
    sentence: sentence?.text ?? null,
    linkRange: sentence && [sentence.linkStart, sentence.linkEnd],
    link: chosen && {
      text: chosen.link.text,
      title: chosen.link.title,
      sure: chosen.link.sure,
      article: chosen.article,
    },
    leadOnly,
    passedOver,
  };
}
