import { hash } from 'node:crypto';
import { escapeUTF8 } from 'entities/escape';
import { sanitizeXmlText } from '../explorer/figures/text.js';
import { describeChange } from '../explorer/overview/changes.js';
import type { OverviewEntry } from '../explorer/overview/entry.js';
import { OVERVIEW_TITLE } from '../explorer/overview/overview.js';
import { getDiffUrl, getReportUrl } from '../explorer/overview/wiki-card.js';
import { formatEditSummary } from '../explorer/view/edit-summary.js';
import { formatPercent } from '../format.js';
import { getEventId, type HistoryEvent } from '../graph/timeline.js';
import { describeCause } from '../graph/timeline-text.js';

const MAX_ENTRIES = 2000;

interface FeedOptions {
  /** What identifies the feed from run to run. */
  key: string;
  updated: string;
  /** The site's URL, with its trailing slash. Without it, links are relative. */
  baseUrl?: string;
}

const escapeXml = (text: string): string => escapeUTF8(sanitizeXmlText(text));
const formatElement = (name: string, text: string): string => `<${name}>${escapeXml(text)}</${name}>`;
const formatLink = (rel: string, url: string): string => `<link rel="${rel}" href="${escapeXml(url)}"/>`;

/** A name-based UUID (version 8 of RFC 9562), which is the same wherever the site is published. */
function formatId(name: string): string {
  const uuid = hash('sha256', name).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-8$3-8$4-$5');
  return formatElement('id', `urn:uuid:${uuid}`);
}

/** An Atom feed (RFC 4287) of the changes of all wikis, newest first. */
export function renderFeed(wikis: readonly OverviewEntry[], { key, updated, baseUrl = '' }: FeedOptions): string {
  const entries = wikis
    .flatMap((wiki) => wiki.history?.events.map((event) => ({ wiki, event })) ?? [])
    .reverse()
    .sort((a, b) => Date.parse(b.event.time) - Date.parse(a.event.time))
    .slice(0, MAX_ENTRIES);
  return [
    '<?xml version="1.0" encoding="utf-8"?>',
    '<feed xmlns="http://www.w3.org/2005/Atom" xml:lang="en">',
    formatId(key),
    formatElement('title', OVERVIEW_TITLE),
    formatElement('updated', updated),
    '<author><name>philo</name></author>',
    formatLink('self', `${baseUrl}feed.xml`),
    formatLink('alternate', `${baseUrl}index.html`),
    ...entries.map(({ wiki, event }) => renderEntry(wiki, event, baseUrl)),
    '</feed>\n',
  ].join('\n');
}

function renderEntry(wiki: OverviewEntry, event: HistoryEvent, baseUrl: string): string {
  const { time, title, before, after, summary, brief, newLoop } = event;
  const diffUrl = getDiffUrl(event);
  const shares = `${after < before ? 'fell' : 'rose'} from ${formatPercent(before)} to ${formatPercent(after)}`;
  const sentences = [
    describeChange(event, wiki.stats.rule, String).join(''),
    newLoop && `It is now in the loop ${[...newLoop, title].join(' → ')}.`,
    `${describeCause(event)}${summary ? `: "${formatEditSummary(summary)}"` : '.'}`,
    brief && 'The old link was back within an hour.',
    diffUrl,
  ];
  const elements = [
    formatId(`${wiki.stats.wiki} ${getEventId(event)}`),
    formatElement('title', `${wiki.name}: the share that reaches ${wiki.stats.target} ${shares} (${title})`),
    formatElement('updated', time),
    formatLink('alternate', baseUrl + getReportUrl(wiki)),
    diffUrl && formatLink('related', diffUrl),
    formatElement('content', sentences.filter(Boolean).join('\n')),
    formatElement('rights', wiki.credit),
  ];
  return `<entry>${elements.filter(Boolean).join('')}</entry>`;
}
