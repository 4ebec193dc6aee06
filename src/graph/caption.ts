import { formatTime } from '../dates.js';
import { formatCount } from '../format.js';
import type { GraphAnalysis } from './analysis.js';
import type { Basis, Origin } from './link-graph.js';
import { listStartIds } from './statistics.js';

interface CaptionFields
  extends Pick<Origin, 'wiki' | 'wikiName' | 'scope' | 'rule' | 'dates' | 'drawnAt' | 'asOf' | 'unconfirmed'> {
  basis: Basis;
  where?: string;
  walks: number;
  unfinished: number;
}

/** A wiki's name with its host, or with its dump's file name, and its `scope` if the source holds only part of it. */
export function formatWikiLabel({ wiki, wikiName, scope }: Pick<Origin, 'wiki' | 'wikiName' | 'scope'>): string {
  if (wiki === 'sample') return "philo's sample wiki (not Wikipedia)";
  const host = /^https?:\/\/([^/]+(?:\/(?!w\/|wiki\/)[^/]+(?=\/(?:w\/)?api\.php))?)/.exec(wiki)?.[1];
  return `${scope ? `A ${scope} of ` : ''}${wikiName} (${host ?? wiki.split(/[\\/]/).at(-1)})`;
}

/** What a figure was measured on: wiki, starts, rule and dates. */
export function formatCaption(fields: CaptionFields): string {
  const { basis, where, rule, dates, asOf, scope, unconfirmed } = fields;
  const startCount = fields.walks + fields.unfinished;
  const quantifier = where === undefined ? `${scope && basis === 'census' ? 'its' : 'all'} ` : '';
  const drawDay = fields.drawnAt?.slice(0, 10);
  const drawNote = drawDay && dates && drawDay < dates[0].slice(0, 10) ? ` drawn ${drawDay}` : '';
  const starts = {
    random: formatCount(startCount, 'random start') + drawNote,
    listed: formatCount(startCount, 'listed start'),
    'all-pages': quantifier + formatCount(startCount, 'known page'),
    census: quantifier + formatCount(startCount, 'article'),
  }[basis];
  const days = [...new Set(dates?.map((time) => time.slice(0, 10)))].join(' to ');
  // Only the date of a dump or ZIM file has no time of day.
  const date = asOf ? `as of ${formatTime(asOf)}` : days && `${dates?.[0] === days ? 'dump of' : 'read'} ${days}`;
  const selection = where === undefined ? starts : `${starts} where ${where}`;
  return [formatWikiLabel(fields), selection, `${rule} rule`, date, unconfirmed && 'unconfirmed']
    .filter(Boolean)
    .join(' · ');
}

export function formatAnalysisCaption({ graph }: GraphAnalysis): string {
  const { origin, basis, filter, starts, unreadStartCount } = graph;
  // The caption needs only the total, so the outcomes are not computed.
  return formatCaption({
    ...origin,
    basis,
    where: filter?.where,
    walks: listStartIds(starts).length,
    unfinished: unreadStartCount,
  });
}
