/** `philo/browser`: the part of the library that imports nothing from Node. */
export { NoSuchArticle, PhiloError, UsageError } from './errors.js';
export { extractLinks, type FirstLink, type FirstLinkOptions, firstLink } from './rule/extract.js';
export type { ProseLink } from './rule/rule.js';
export { parseRule, type Rule } from './rule/terms.js';
export type { Wait } from './sources/mediawiki/browser-transport.js';
export {
  type BrowserOptions,
  explainLink,
  followLinks,
  getRandomTitle,
  type Hop,
  suggestTitles,
} from './sources/mediawiki/browser-wiki.js';
export type { Explanation } from './traversal/explanation.js';
