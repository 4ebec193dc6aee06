import { statSync } from 'node:fs';
import type { ClientOptions, HttpClient } from '../http/client.js';
import { type Clock, systemClock } from '../http/clock.js';
import { MAX_PAGES_PER_SECOND } from '../http/wikimedia.js';
import { DEFAULT_WIKI, matchesWiki, parseWiki, type WikiSpec } from '../sources/spec.js';
import { findLatestMeasurement } from '../store/measurements.js';
import type { Metadata } from '../store/metadata.js';
import type { ResultsFile } from '../store/results-file.js';
import type { PageSource } from '../traversal/page-source.js';
import { isWikimedia } from '../urls.js';
import type { FileOptions } from './options.js';

const DEFAULT_MAX_AGE_HOURS = 24;

export interface WikiOptions extends FileOptions, ClientOptions {
  target?: string;
  /** Stored links older than this are revalidated before they are used. Default 24. */
  maxAgeHours?: number;
  /** Called once, before the first request to a live wiki, if there is no `contact`. */
  askForContact?: () => Promise<string | undefined>;
}

/**
 * The wiki of one command, or of one server. Nothing is loaded or requested before `getSource`. From then on, all
 * requests share one client and its rate limits. Disposing of the wiki aborts the requests in flight.
 */
export class Wiki implements Disposable {
  readonly clock: Clock;
  private readonly resources = new DisposableStack();
  private client?: Promise<HttpClient>;
  private source?: Promise<PageSource>;

  /** Without `options.wiki`, it is the wiki of the file that `metadata` describes. */
  constructor(
    private readonly options: WikiOptions,
    private readonly metadata?: Metadata,
  ) {
    this.clock = options.clock ?? systemClock;
  }

  /** Parsed on demand, for a file can be read even if the dump that it names is gone. */
  get spec(): WikiSpec {
    return parseWiki(this.options.wiki ?? this.metadata?.wiki ?? DEFAULT_WIKI);
  }

  /** If this fails, the next call tries again. */
  getSource(): Promise<PageSource> {
    this.source ??= this.openSource().then(
      (source) => this.adopt(source),
      (error: unknown) => {
        this.source = undefined;
        throw error;
      },
    );
    return this.source;
  }

  /** The wiki as it was at `time`, or just after one `revision` of that second; with null, as it is. */
  async getSourceAt(time: string | null, revision?: number): Promise<PageSource> {
    const source = await this.getSource();
    if (time === null) return source;
    const { rule = this.metadata?.rule, onNotice } = this.options;
    const { createAsOfSource } = await import('../revisions/as-of-source.js');
    return createAsOfSource(source, time, { now: this.clock.now(), revision, rule, onNotice });
  }

  /** Links that were read before this time are stale: by their age, or because the dump has been replaced. */
  getStaleCutoff(file: ResultsFile): string {
    const { maxAgeHours = DEFAULT_MAX_AGE_HOURS } = this.options;
    const isSameDump = (findLatestMeasurement(file)?.dump ?? null) === this.getDumpFingerprint();
    return new Date(Math.max(this.clock.now() + 1 - (isSameDump ? maxAgeHours * 3_600_000 : 0), 0)).toISOString();
  }

  /** A string that changes whenever the dump or ZIM file does. Null for a live wiki. */
  getDumpFingerprint(): string | null {
    const { spec } = this;
    const file = spec.kind === 'file' ? statSync(spec.path, { throwIfNoEntry: false }) : undefined;
    return file ? `${file.size} ${file.ctimeMs} ${file.ino}` : null;
  }

  [Symbol.dispose](): void {
    this.resources.dispose();
  }

  /** Closes `resource` with the wiki, or at once if the wiki was disposed of while it opened. */
  private adopt<Resource extends { close?(): void }>(resource: Resource): Resource {
    if (this.resources.disposed) resource.close?.();
    else this.resources.defer(() => resource.close?.());
    return resource;
  }

  private async openSource(): Promise<PageSource> {
    const { spec, metadata, options } = this;
    if (spec.kind === 'file')
      return (await import('../sources/dump-format.js')).openFileSource(spec.path, spec.id, options.signal);
    this.client ??= this.openClient(spec.url);
    const [client, { MediaWikiSource }] = await Promise.all([this.client, import('../sources/mediawiki/source.js')]);
    const knownWiki = metadata && metadata.kind !== 'census' && matchesWiki(spec, metadata) ? metadata : undefined;
    return MediaWikiSource.open(client, client.extractCredentials(spec.url), knownWiki);
  }

  private async openClient(url: URL): Promise<HttpClient> {
    const { rate = 0, askForContact, onNotice } = this.options;
    const contact = this.options.contact ?? (await askForContact?.());
    const client = this.adopt((await import('./client.js')).openClient({ ...this.options, contact }));
    // An interface that asks for a contact also tells its user how to give one.
    if (!contact && !askForContact) onNotice?.('Without a contact, such as your email address, philo goes slowly.');
    if (contact && !client.hasContactFor(url))
      onNotice?.("Wikimedia doesn't recognise this form of contact, so philo goes slowly. Give your user page's URL.");
    if (rate > MAX_PAGES_PER_SECOND && isWikimedia(url))
      onNotice?.(`Keeping under ${MAX_PAGES_PER_SECOND} pages a second, Wikimedia's limit.`);
    return client;
  }
}
