import { NOT_SURE } from '../graph/link-graph.js';
import type { Outcomes } from '../graph/outcomes.js';
import type { Markup } from '../graph/page.js';
import { writeTitleHash } from '../graph/title-hashes.js';
import { MAX_STORED_LINKS } from '../rule/rule.js';
import { createLineReader } from '../sources/lines.js';
import { getLinkPosition, LINK_IN_PARENTHESES, LINK_ITALIC, LINK_SURE, parseDetails } from '../sources/page-batch.js';
import { createJobRunner } from '../sources/worker.js';
import { CensusWriter } from '../store/census-writer.js';
import type { CensusMetadata } from '../store/metadata.js';
import { createOutcomeColumnGetter } from '../store/outcomes.js';
import { type PageRow, type StoredLink, toPageRow } from '../store/pages.js';
import { titleToUrl } from '../titles/titles.js';
import { type ChosenLinks, listLinkIndexes, NO_LINK } from './choose-links.js';
import { encodeAbsentTitle, type LinkList, type ResolvedPages } from './page-table.js';

/** Converts a census to rows. That is most of the cost of writing it, so workers do it, each into a shard file. */

/** One rule's census. Its large arrays are in shared memory. */
export interface CensusData extends ChosenLinks {
  metadata: CensusMetadata;
  markup: Markup;
  pages: ResolvedPages;
  candidates: LinkList;
  proseLinks?: LinkList;
  outcomes: Outcomes;
  /** Filled in as the pages are written. */
  titleHashes: Int32Array;
}

export type WriteTask = { kind: 'pages'; start: number; end: number } | { kind: 'redirects' } | { kind: 'graph' };

export function runWriteTask(writer: CensusWriter, data: CensusData, task: WriteTask): void {
  const { titles, titleIds, rows } = data.pages;
  const getTitle = createLineReader(titles);
  const getPageTitle = (page: number): string => getTitle(titleIds[rows[page]]);
  const getUrl = (page: number): string => titleToUrl(getPageTitle(page), data.metadata.site);

  function* listRedirects() {
    const { destinations, definitions } = data.pages;
    for (let id = 0; id < destinations.length; id++) {
      if (definitions[id] < 0 && destinations[id] >= 0)
        yield { title: getTitle(id), page_title: getPageTitle(destinations[id]) };
    }
  }

  function* listPages(start: number, end: number): Generator<PageRow> {
    const { metadata, markup, pages, candidates, proseLinks } = data;
    const getDetails = createLineReader(pages.details);
    const getOutcomeColumns = createOutcomeColumnGetter(data.outcomes, getUrl);
    for (let page = start; page < end; page++) {
      const [title, row, linkIndex] = [getPageTitle(page), rows[page], data.linkIndexes[page]];
      const linkId = linkIndex === NO_LINK ? undefined : candidates.titleIds[linkIndex];
      const getNextTitle = (destination: number): string =>
        destination >= 0 ? getPageTitle(destination) : getTitle(encodeAbsentTitle(destination));
      const details = parseDetails(getDetails(row));
      const record = Object.assign(details, {
        title,
        linkTitle: linkId === undefined ? null : getTitle(linkId),
        next: linkId === undefined ? null : getNextTitle(pages.destinations[linkId]),
        passedOver: null,
        templates: null,
        revision: pages.revisions[row] || null,
        readAt: metadata.date,
        markup,
        sure: data.linkConfidence[page] < NOT_SURE,
      });
      const chosenPosition = linkIndex === NO_LINK ? 0 : getLinkPosition(candidates.flags[linkIndex]);
      const links = proseLinks && pages.hasText[row] ? formatLinks(proseLinks, row, chosenPosition) : null;
      const [outcome, distance, loop_url] = getOutcomeColumns(page);
      writeTitleHash(data.titleHashes, page, title);
      const derivedColumns = { id: page, sha1: details.sha1, outcome, distance, loop_url, links };
      yield Object.assign(toPageRow(record, metadata.site), derivedColumns);
    }
  }

  function formatLinks(list: LinkList, row: number, chosenPosition: number): string {
    const { destinations } = data.pages;
    const links = listLinkIndexes(list, row, destinations).map((index): StoredLink => {
      const [titleId, flags] = [list.titleIds[index], list.flags[index]];
      const getBit = (mask: number): number => Number((flags & mask) !== 0);
      const target = destinations[titleId] >= 0 ? destinations[titleId] : null;
      const position = getLinkPosition(flags);
      return [position, getTitle(titleId), getBit(LINK_IN_PARENTHESES), getBit(LINK_ITALIC), getBit(LINK_SURE), target];
    });
    return JSON.stringify(links.filter(([position]) => position <= MAX_STORED_LINKS || position === chosenPosition));
  }

  if (task.kind === 'pages') writer.insertPages(listPages(task.start, task.end));
  else if (task.kind === 'redirects') writer.insertRedirects(listRedirects());
  else writer.insertGraph(data, getUrl);
}

const WRITER_JOBS = {
  writeShard({ path, data, task }: { path: string; data: CensusData; task: WriteTask }): void {
    using writer = new CensusWriter(path, data.metadata);
    runWriteTask(writer, data, task);
  },
};

export type WriterJobs = typeof WRITER_JOBS;

export default createJobRunner(WRITER_JOBS);
