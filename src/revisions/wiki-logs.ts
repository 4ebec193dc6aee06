import { DataUnavailableError } from '../traversal/page-source.js';
import type { LogEntry, RestoredTitles, WikiHistory } from '../traversal/wiki-history.js';

/** A wiki's logs, as one run sees them. */
export class WikiLogs {
  /** False once the wiki has refused to serve its logs. The next run asks again. */
  isAvailable = true;
  private readonly restoredTitles = new Set<string>();
  private lastResponse?: Promise<RestoredTitles | undefined>;

  constructor(
    private readonly history: WikiHistory,
    private readonly since: string,
    private readonly onNotice?: (message: string) => void,
  ) {}

  /**
   * A restored page has all its revisions back, so only the log shows its deletion. Each call reads one more part of
   * the wiki's list of restorations, which so never costs more than a request for each title would.
   */
  async mayHaveBeenRestored(title: string): Promise<boolean> {
    const previous = this.lastResponse;
    const current = previous?.then((response) => (response?.next ? response.next() : response)) ?? this.readFirstPart();
    this.lastResponse = current;
    try {
      const response = await current;
      for (const restored of response?.titles.splice(0) ?? []) this.restoredTitles.add(restored);
      return response?.next !== undefined || this.restoredTitles.has(title);
    } catch (error) {
      this.lastResponse = undefined;
      throw error;
    }
  }

  /** Returns null if the wiki does not serve its logs. */
  async listEntries(title: string, since: string): Promise<LogEntry[] | null> {
    if (!this.lastResponse) await this.mayHaveBeenRestored(title);
    return this.isAvailable ? this.history.listLogEntries(title, since) : null;
  }

  private async readFirstPart(): Promise<RestoredTitles | undefined> {
    try {
      return await this.history.listRestoredTitles?.(this.since);
    } catch (error) {
      if (!(error instanceof DataUnavailableError)) throw error;
      this.isAvailable = false;
      this.onNotice?.(`${error.message} Without its logs, past deletions and some page moves are not seen.`);
      return undefined;
    }
  }
}
