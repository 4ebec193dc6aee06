import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { UsageError } from '../../errors.js';
import { listSpellings, normalizeTitle, type Site } from '../../titles/titles.js';
import type { LogEntry, Revision, RevisionText, TitledRevision, WikiHistory } from '../../traversal/wiki-history.js';
import { createAliasRevision, NO_HISTORY_MESSAGE, parseRedirect, UNRECORDED_REVISION } from '../history.js';
import { findMoves, getKeyTime, toRevisionKey } from '../revision.js';
import { WorkerPool } from '../worker-pool.js';
import { decompress } from './decompress.js';
import { getPermalink } from './header.js';
import { getAbsentTextRange } from './pages.js';
import { type Tag, TagScanner } from './tags.js';

type DumpRevision = TitledRevision & { text: string | null; hasParent: boolean };

interface DumpContents {
  revisions: DumpRevision[];
  /** The titles of the pages that the dump marks as redirects. */
  redirects: Set<string>;
}

interface HistoryIndex {
  pages: Map<string, Revision[]>;
  byId: Map<number, DumpRevision>;
  /** A dump has no logs, so these are the moves that its summaries record, except those of pages that moved back. */
  logs: Map<string, LogEntry[]>;
  redirectWords: Set<string>;
  end: string;
}

/** The revisions of a small dump. They are read on first use, so a walk never pays for them. */
export class DumpHistory implements WikiHistory {
  private index?: Promise<HistoryIndex>;

  constructor(
    private readonly path: string,
    private readonly site: Site,
    private readonly maxBytes: number,
  ) {}

  private get histories(): Promise<HistoryIndex> {
    this.index ??= decompressFile(this.path, this.maxBytes).then((xml) =>
      indexHistories(parseRevisions(xml), this.site),
    );
    return this.index;
  }

  async getEndTime(): Promise<string> {
    const { pages, byId, end } = await this.histories;
    if (pages.size === byId.size) throw new UsageError(NO_HISTORY_MESSAGE);
    return end;
  }

  async getLatestRevisions(titles: readonly string[]): Promise<Map<string, Revision | null>> {
    const { pages } = await this.histories;
    const getLatest = (title: string): Revision | null => {
      const storedTitle = listSpellings(title, this.site).find((spelling) => pages.has(spelling)) ?? title;
      return storedTitle === title ? (pages.get(title)?.at(-1) ?? null) : createAliasRevision(storedTitle);
    };
    return new Map(titles.map((title) => [title, getLatest(title)]));
  }

  async listRevisions(title: string, since: string): Promise<Revision[]> {
    const revisions = (await this.histories).pages.get(title) ?? [];
    const current = revisions.findLastIndex(({ time }) => time <= since);
    return revisions.slice(Math.max(current, 0));
  }

  async getRevision(id: number): Promise<TitledRevision | null> {
    return (await this.histories).byId.get(id) ?? null;
  }

  async getText(id: number): Promise<RevisionText> {
    const { byId, redirectWords } = await this.histories;
    const wikitext = byId.get(id)?.text ?? null;
    if (wikitext === null) return null;
    const redirect = parseRedirect(wikitext, this.site);
    return redirect && redirectWords.has(redirect.word.toLowerCase()) ? { redirect: redirect.to } : { wikitext };
  }

  async listLogEntries(title: string, since: string): Promise<LogEntry[]> {
    return ((await this.histories).logs.get(title) ?? []).filter(({ time }) => time >= since);
  }

  getDiffUrl(revision: number): string | null {
    return getPermalink(this.site, revision)?.replace('?', '?diff=prev&') ?? null;
  }
}

function indexHistories({ revisions, redirects }: DumpContents, site: Site): HistoryIndex {
  const pages = new Map<string, Revision[]>();
  const byId = new Map<number, DumpRevision>();
  const logs = new Map<string, LogEntry[]>();
  const redirectWords = new Set(['#redirect']);
  for (const revision of revisions.sort((a, b) => (toRevisionKey(a) < toRevisionKey(b) ? -1 : 1))) {
    // A handwritten dump may lack ids, or repeat them.
    while (revision.id === 0 || byId.has(revision.id)) revision.id += 2 ** 32;
    byId.set(revision.id, revision);
    pages.getOrInsert(revision.title, []).push(revision);
  }
  for (const [title, pageRevisions] of pages) {
    const [first, last] = [pageRevisions[0], pageRevisions[pageRevisions.length - 1]].map(({ id }) => byId.get(id));
    const word = redirects.has(title) && parseRedirect(last?.text ?? '', site)?.word;
    if (word) redirectWords.add(word.toLowerCase());
    for (const { key, from } of findMoves(title, pageRevisions))
      if (from !== title) logs.getOrInsert(from, []).push({ time: getKeyTime(key), action: 'moved', to: title });
    if (first?.hasParent) pageRevisions.unshift(UNRECORDED_REVISION);
  }
  for (const log of logs.values()) log.sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  return { pages, byId, logs, redirectWords, end: revisions.at(-1)?.time ?? '' };
}

async function decompressFile(path: string, maxBytes: number): Promise<Buffer> {
  const [pool, chunks] = [new WorkerPool(), [] as Buffer[]];
  let byteCount = 0;
  try {
    for await (const chunk of decompress(createReadStream(path), pool)) {
      // A decoder may fill the same memory again.
      chunks.push(Buffer.from(chunk));
      byteCount += chunk.length;
      if (byteCount > maxBytes)
        throw new UsageError(`${path} has too many revisions to hold in memory.`, {
          hint: 'For one date, run "philo census" on it.',
        });
    }
  } finally {
    await pool.close();
  }
  return Buffer.concat(chunks);
}

/** Null stands for what is hidden or left out. */
type Fields = Partial<Record<Tag, string | null>>;

function parseRevisions(xml: Buffer): DumpContents {
  const contents: DumpContents = { revisions: [], redirects: new Set() };
  const tags = new TagScanner(xml);
  let [title, fields]: [string, Fields] = ['', {}];
  for (let tag = tags.next(); tag; tag = tags.next()) {
    if (tag === 'title') title = normalizeTitle(tags.readText()) ?? '';
    else if (tag === 'redirect') contents.redirects.add(title);
    else if (tag === 'revision') fields = {};
    else if (tag === '/revision') contents.revisions.push(toRevision(title, fields));
    // Later ids are the contributor's, and later texts belong to other slots.
    else if (!(tag in fields)) fields[tag] = tags.readText() || (getAbsentTextRange(tags.readAttributes()) && '');
  }
  return contents;
}

function toRevision(title: string, fields: Fields): DumpRevision {
  const text = fields.text?.replace(/\r\n?/g, '\n') ?? null;
  return {
    title,
    id: Number(fields.id) || 0,
    time: new Date(Date.parse(fields.timestamp ?? '') || 0).toISOString(),
    user: fields.username ?? fields.ip ?? null,
    comment: fields.comment === undefined ? '' : fields.comment,
    sha1: text === null ? null : createHash('sha1').update(text).digest('hex'),
    text,
    hasParent: Number(fields.parentid) > 0,
  };
}
