import type { Origin } from '../../graph/link-graph.js';
import type { Site } from '../../titles/titles.js';
import { isWikimedia } from '../../urls.js';

/** The projects of Wikimedia whose text is not under CC BY-SA. */
const NOT_SHARE_ALIKE = /\b(wikinews|wikidata|wikifunctions)\.org$/;

const SHARE_ALIKE = { name: 'CC BY-SA 4.0', url: 'https://creativecommons.org/licenses/by-sa/4.0/' };

export type Licence = typeof SHARE_ALIKE;

/** Returns the licence of a wiki's text, or null if it is not known. */
export function findLicence(wikiName: string, { articleUrl }: Site): Licence | null {
  const url = URL.canParse(articleUrl) && new URL(articleUrl);
  const isShareAlike =
    (url && isWikimedia(url) && !NOT_SHARE_ALIKE.test(url.hostname)) || /^wikip[eé]dia$/i.test(wikiName);
  return isShareAlike ? SHARE_ALIKE : null;
}

/** The attribution that the wiki's licence requires. The page and each figure carry it, since each may be published on its own. */
export function formatCredit({ wiki, wikiName }: Origin, site: Site): string {
  if (wiki === 'sample') return 'Source: a sample wiki that was written for philo, and says nothing about Wikipedia.';
  const licence = findLicence(wikiName, site);
  const terms = licence ? `${licence.name} (${licence.url})` : "that wiki's licence";
  return `Source: the contributors to ${wikiName}, under ${terms}. First links counted by philo.`;
}
