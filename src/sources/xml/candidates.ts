import { readWikitextEvents } from '../../rule/wikitext/reader.js';
import { listSpellings, type Site } from '../../titles/titles.js';
import { asBuffer } from '../lines.js';
import {
  buildBatch,
  type IdentifyArticle,
  type LinkEntry,
  type LinkSettings,
  type PageBatch,
  readLinkLists,
} from '../page-batch.js';
import { PageScanner } from './pages.js';
import { createPrefixReader, type Range, readProperties } from './text.js';
import { TitleFilter } from './title-filter.js';

/** The census's worker job for XML. */

interface XmlSettings extends LinkSettings {
  site: Site;
  /** Read the revisions that were current at this time, instead of the newest. */
  at?: string;
}

export interface XmlJob extends XmlSettings {
  bytes: Uint8Array;
  filterMemory: SharedArrayBuffer;
}

export interface XmlBatch extends Pick<PageScanner, 'newestTimestamp' | 'sites' | 'hasHistories'> {
  batch: PageBatch;
  /** For each article, the start and the end of its text in the XML. */
  textRanges: Uint32Array;
  /** The titles that pages were moved to after the time `at`. */
  renamedTitles: string[];
}

export const runXmlJob = ({ bytes, filterMemory, ...settings }: XmlJob): XmlBatch & { bytes: Uint8Array } => ({
  bytes,
  ...readXmlBatch(asBuffer(bytes), settings, new TitleFilter(filterMemory)),
});

/** Reads each article until enough of its candidates are in `filter`. */
export function readXmlBatch(xml: Buffer, settings: XmlSettings, filter: TitleFilter): XmlBatch {
  const scanner = new PageScanner(xml, settings.site, settings.at);
  const identifyArticle: IdentifyArticle = (title) => (filter.mayContain(title) ? title : undefined);
  const articles = [];
  const redirects: [string, string][] = [];
  const textRanges: number[] = [];
  const renamedTitles: string[] = [];
  for (const { title, redirect, revision, renamed } of scanner.scanPages()) {
    if (renamed) renamedTitles.push(title);
    if (redirect !== null) {
      redirects.push([title, redirect]);
      if (filter.mayContain(redirect)) filter.add(title);
      continue;
    }
    const { id, sha1, text } = revision;
    articles.push({
      title,
      revision: id,
      sha1: /^\w+$/.test(sha1) ? sha1 : '',
      properties: readProperties(xml, text),
      linkLists: text && readXmlLinks(xml, text, title, settings, identifyArticle),
    });
    textRanges.push(text?.[0] ?? 0, text?.[1] ?? 0);
    filter.add(title);
  }
  const { newestTimestamp, sites, hasHistories } = scanner;
  const batch = buildBatch(articles, redirects, settings);
  return { batch, textRanges: new Uint32Array(textRanges), newestTimestamp, sites, renamedTitles, hasHistories };
}

/** Reads the link lists of the article `title`, whose wikitext is at `text`. */
export function readXmlLinks(
  xml: Buffer,
  text: Range,
  title: string,
  settings: XmlSettings,
  identifyArticle: IdentifyArticle,
): LinkEntry[][] {
  const reader = {
    readEvents: () => readWikitextEvents(createPrefixReader(xml, text), settings.site, title),
    listSpellings: (writtenTitle: string) => listSpellings(writtenTitle, settings.site),
    identifyArticle,
    spareCount: 0,
  };
  return readLinkLists(reader, settings);
}
