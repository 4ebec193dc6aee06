import { randomUUID } from 'node:crypto';
import { statSync } from 'node:fs';
import { type DatasetOptions, selectMeasurement } from '../dataset/dataset.js';
import { Wiki } from '../dataset/wiki.js';
import type { StudyOptions } from '../research/analysis.js';
import type { Metadata } from '../store/metadata.js';
import { ResultsFile } from '../store/results-file.js';
import type { LivePage } from './view/live-pages.js';
import { ViewBuilder } from './view/view-builder.js';
import { loadViewSource } from './view-source.js';

/** The state that belongs to the file's wiki and rule. It outlives the file's measurements. */
export interface WikiState {
  id: string;
  metadata: Metadata;
  wiki: Wiki;
  livePages: LivePage[];
}

interface Snapshot {
  version: string;
  /** The measurement that the options select. */
  measurement: ResultsFile;
  builder: ViewBuilder;
}

/** Caches the analysis of a results file until the file changes or is replaced. It never writes the file. */
export class WatchedFile implements Disposable {
  file: ResultsFile;
  private fingerprint?: string;
  private state: WikiState;
  private snapshot?: Snapshot;

  constructor(
    private readonly path: string,
    readonly options: StudyOptions & DatasetOptions,
  ) {
    this.fingerprint = this.getFingerprint();
    this.file = ResultsFile.open(path);
    this.state = this.createState();
  }

  /** A census and an earlier measurement are of a past date, so the server adds none of today's pages to them. */
  get acceptsLivePages(): boolean {
    return this.state.metadata.kind !== 'census' && this.options.at === undefined;
  }

  getState(): WikiState {
    const fingerprint = this.getFingerprint() ?? this.fingerprint;
    if (fingerprint === this.fingerprint) return this.state;
    // An open connection would keep reading a replaced file, or mix its cached pages with the new content.
    const replacement = ResultsFile.open(this.path);
    this.closeFile();
    [this.file, this.fingerprint] = [replacement, fingerprint];
    if (JSON.stringify(replacement.metadata) !== JSON.stringify(this.state.metadata)) {
      this.state.wiki[Symbol.dispose]();
      this.state = this.createState();
    }
    return this.state;
  }

  /** Returns a string that changes whenever a view would, also after a restart with other options. */
  getVersion(): string {
    const { id, livePages } = this.getState();
    return [id, this.fingerprint, this.file.dataVersion, livePages.length].join();
  }

  /** Calls `reader` inside one read transaction. */
  read<Result>(reader: (snapshot: Snapshot) => Result): Result {
    const version = this.getVersion();
    return this.file.transaction(() => {
      if (this.snapshot?.version !== version) {
        this.clearSnapshot();
        const measurement = selectMeasurement(this.file, this.options);
        const { wiki, livePages } = this.state;
        const source = loadViewSource({ file: measurement, wiki, [Symbol.dispose]() {} }, this.options);
        const builder = new ViewBuilder({ ...source, livePages: [...livePages] });
        this.snapshot = { version, measurement, builder };
      }
      return reader(this.snapshot);
    });
  }

  [Symbol.dispose](): void {
    this.state.wiki[Symbol.dispose]();
    this.closeFile();
  }

  private createState(): WikiState {
    const { metadata } = this.file;
    return { id: randomUUID(), metadata, wiki: new Wiki(this.options, metadata), livePages: [] };
  }

  /** Undefined while the file does not exist. */
  private getFingerprint(): string | undefined {
    const stats = statSync(this.path, { throwIfNoEntry: false });
    return stats && [stats.ino, stats.size, stats.mtimeMs].join();
  }

  private clearSnapshot(): void {
    this.snapshot?.measurement[Symbol.dispose]();
    this.snapshot = undefined;
  }

  private closeFile(): void {
    this.clearSnapshot();
    this.file[Symbol.dispose]();
  }
}
