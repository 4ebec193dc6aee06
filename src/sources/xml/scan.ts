import { formatTime } from '../../dates.js';
import { PhiloError, UsageError } from '../../errors.js';
import { convertsScripts, type Site } from '../../titles/titles.js';
import { type DumpFile, type ScanOptions, type ScanResult, sumSizes } from '../dump-scan.js';
import { asBuffer } from '../lines.js';
import { readXmlLinks, type XmlBatch } from './candidates.js';
import { requireSameWiki } from './header.js';
import { getDumpDate, parseDateInName } from './parts.js';
import { type Batch, getInputName, peekDump, readDump } from './reader.js';
import { TitleFilter } from './title-filter.js';

/** A page that is moved while a dump is being made can appear twice. Two snapshots share far more pages. */
const MAX_DUPLICATE_SHARE = 0.01;
/** If this many pages have one revision each, the dump has no histories. */
const HISTORY_SAMPLE_SIZE = 10_000;

/** One pass over the parts of an XML dump. */
export class XmlScan {
  private readonly filterMemory: SharedArrayBuffer;
  private site?: Site;
  private byteCount = 0;
  private headerCount = 0;
  private newestTimestamp = '';
  private hasHistories = false;

  constructor(
    private readonly files: readonly DumpFile[],
    private readonly options: ScanOptions,
  ) {
    this.filterMemory = TitleFilter.allocate(sumSizes(files));
  }

  async run(): Promise<ScanResult> {
    const { files } = this;
    const { pool, signal, at } = this.options;
    const localParts = files.length > 1 ? files.filter(({ size, url }) => size !== null && !url) : [];
    for (const { path } of localParts) {
      const site = await peekDump(path, { pool, signal });
      if (site) this.registerSite(site, path);
    }
    const dateInName = parseDateInName(files[0].path);
    if (at !== undefined && dateInName !== undefined && at.slice(0, 10) > dateInName)
      throw new UsageError(`The dump is of ${dateInName}, so it can't show the wiki as of ${formatTime(at)}.`);
    for (const file of files) {
      await file.waitForDownload?.();
      await this.scanFile(file.path);
    }
    this.requireHistories();
    const { site } = this;
    if (!site) throw new UsageError('Name at least one dump file.');
    return {
      site,
      date: getDumpDate(files[0].path, this.newestTimestamp),
      selection: null,
      markup: 'wikitext',
      absentIsUnknown: false,
      // A dump lacks deleted pages, so it cannot show that a link was red at an earlier time.
      redLinksAreUncertain: convertsScripts(site) || at !== undefined,
      leadsOnly: false,
    };
  }

  private async scanFile(path: string): Promise<void> {
    const { sink, pool, rules, links, at, signal, onProgress } = this.options;
    const { filterMemory } = this;
    const onBytes = (byteCount: number): void => {
      this.byteCount += byteCount;
    };
    const processBatch = async ({ xml, site }: Batch) => {
      this.registerSite(site, path);
      return { site, ...(await pool.run('readXml', { bytes: xml, site, rules, links, at, filterMemory })) };
    };
    const freeBuffers: ArrayBufferLike[] = [];
    const readOptions = { pool, site: this.site ?? this.options.site, freeBuffers, at, signal, onBytes };
    const totalBytes = sumSizes(this.files);
    for await (const { site, bytes, ...result } of readDump(path, readOptions, processBatch)) {
      sink.add(result.batch, (index, title, identifyArticle) => {
        const [start, end] = result.textRanges.subarray(2 * index);
        return readXmlLinks(asBuffer(bytes), [start, end], title, { site, rules, links }, identifyArticle);
      });
      for (const title of result.renamedTitles) sink.markAmbiguous(title);
      freeBuffers.push(bytes.buffer);
      this.checkBatch(result, path);
      onProgress?.({ stage: 'reading', bytes: this.byteCount, totalBytes, pages: sink.addedCount });
    }
  }

  private registerSite(site: Site, path: string): void {
    if (!this.site) this.options.checkSite(site);
    this.site ??= site;
    requireSameWiki(this.site, site, getInputName(path));
  }

  private checkBatch({ sites, newestTimestamp, hasHistories }: XmlBatch, path: string): void {
    const { addedCount, duplicateCount } = this.options.sink;
    for (const site of sites) this.registerSite(site, path);
    this.headerCount += sites.length;
    if (newestTimestamp > this.newestTimestamp) this.newestTimestamp = newestTimestamp;
    this.hasHistories ||= hasHistories;
    if (addedCount > HISTORY_SAMPLE_SIZE) this.requireHistories();
    if ((this.headerCount > 1 || path !== this.files[0].path) && duplicateCount > addedCount * MAX_DUPLICATE_SHARE) {
      throw new PhiloError(
        `${getInputName(path)} repeats pages that were read before, so these are two snapshots of the wiki, not parts of one dump.`,
        { hint: 'Make a census of each, and compare them with "philo diff".' },
      );
    }
  }

  private requireHistories(): void {
    const { at } = this.options;
    if (at === undefined || this.hasHistories || this.newestTimestamp.slice(0, 19) <= at.slice(0, 19)) return;
    throw new UsageError("The dump has only each page's last revision.", {
      hint: (option) => `${option('at')} needs a dump with histories, such as pages-meta-history.`,
    });
  }
}
