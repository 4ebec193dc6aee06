import { MAX_KEY, toKeyAfter } from '../sources/revision.js';
import { followRedirects } from '../titles/redirects.js';
import { DataUnavailableError } from '../traversal/page-source.js';
import { Cursor, createPresentCursor } from './cursor.js';
import type { RevisionCache } from './revision-cache.js';
import { hashValues } from './revision-parser.js';
import { getIncludedText, isModule } from './template-expansion.js';
import { findTitleOwner, loadRevision } from './title-owner.js';

/** A template or a Lua module at one time. */
interface TemplateVersion {
  /** Equal for equal texts. */
  hash: string;
  revision: number | null;
  calls: string[];
  /** False if the text is unavailable or involves Lua, which reads the arguments of the call that inlining removes. */
  canInline: boolean;
}

interface TrackedVersion extends TemplateVersion {
  currentHash: string;
  /** Whether the text differs from the one at the start of the span, or from the current one. */
  isEdited: boolean;
}

const MISSING: TemplateVersion = { hash: 'missing', revision: null, calls: [], canInline: true };
const DELETED: TemplateVersion = { ...MISSING, hash: 'deleted', canInline: false };

/** The versions that some templates, and all those that they call, had at one time. */
export class TemplateVersions {
  private constructor(private readonly versions: ReadonlyMap<string, TrackedVersion>) {}

  /** Narrows the cursor to the next edit of any of the templates. */
  static async load(cache: RevisionCache, titles: readonly string[], cursor: Cursor): Promise<TemplateVersions> {
    const versions = new Map<string, TrackedVersion>();
    const visited = new Set<string>();
    const visit = async (title: string): Promise<void> => {
      if (visited.has(title)) return;
      visited.add(title);
      const version = await loadVersion(cache, title, cursor);
      const [first, current] = await Promise.all(
        [new Cursor(toKeyAfter(cache.options.since)), createPresentCursor()].map((other) =>
          loadVersion(cache, title, other),
        ),
      );
      const isEdited = version.hash !== first.hash || version.hash !== current.hash;
      versions.set(title, { ...version, currentHash: current.hash, isEdited });
      await Promise.all(version.calls.map(visit));
    };
    await Promise.all(titles.map(visit));
    return new TemplateVersions(new Map([...versions].sort(([a], [b]) => (a < b ? -1 : 1))));
  }

  /** The versions of one template and of those that it calls. */
  select(title: string): TemplateVersions {
    return new TemplateVersions(this.listCalled(title, () => true));
  }

  get isEdited(): boolean {
    return this.versions.values().some(({ isEdited }) => isEdited);
  }

  /** Identifies these versions. */
  get exactHash(): string {
    return hashValues(...Array.from(this.versions, ([title, { hash }]) => [title, hash]));
  }

  /** Identifies the versions that a rendering uses: the inlined ones, and otherwise the current ones. */
  get renderableHash(): string {
    const getHash = (title: string, { hash, currentHash }: TrackedVersion) =>
      this.isInlined(title) ? hash : currentHash;
    return hashValues(...Array.from(this.versions, ([title, version]) => [title, getHash(title, version)]));
  }

  /** A template whose old version no rendering can use, if there is one. */
  findUnrenderable(): string | undefined {
    const isBlocked = (title: string): boolean =>
      !this.versions.get(title)?.canInline && this.hasOldVersion(title, () => true);
    return this.versions.keys().find(isBlocked);
  }

  /** The texts to inline, by title. */
  async loadInlinedTexts(cache: RevisionCache): Promise<Map<string, string>> {
    const loadText = async ([title, { revision }]: [string, TrackedVersion]): Promise<[string, string]> => {
      const text = revision === null ? null : await cache.getText(revision, 'whole');
      return [title, text && 'wikitext' in text ? getIncludedText(text.wikitext) : ''];
    };
    return new Map(await Promise.all([...this.versions].filter(([title]) => this.isInlined(title)).map(loadText)));
  }

  private isInlined(title: string): boolean {
    return this.hasOldVersion(title, ({ canInline }) => canInline);
  }

  private hasOldVersion(title: string, isIncluded: (version: TrackedVersion) => boolean): boolean {
    return this.listCalled(title, isIncluded)
      .values()
      .some(({ hash, currentHash }) => hash !== currentHash);
  }

  /** A template and those that it calls, directly or not, through versions that are `isIncluded`. */
  private listCalled(title: string, isIncluded: (version: TrackedVersion) => boolean): Map<string, TrackedVersion> {
    const called = new Map<string, TrackedVersion>();
    const titles = new Set([title]);
    for (const next of titles) {
      const version = this.versions.get(next);
      if (!version || !isIncluded(version)) continue;
      called.set(next, version);
      for (const call of version.calls) titles.add(call);
    }
    return called;
  }
}

/** Whether one of the templates, or one that they call, changed at any time in the cache's span. */
export async function isAnyTemplateEdited(cache: RevisionCache, titles: readonly string[]): Promise<boolean> {
  const cursor = new Cursor(toKeyAfter(cache.options.since), MAX_KEY);
  await TemplateVersions.load(cache, titles, cursor);
  return cursor.end !== MAX_KEY;
}

/** A module's text is not read, so the modules that it loads are not tracked. */
async function loadVersion(cache: RevisionCache, title: string, cursor: Cursor): Promise<TemplateVersion> {
  const count = isModule(title) ? null : 1;
  const lookUp = async (current: string): Promise<TemplateVersion | { redirect: string }> => {
    const owner = await findTitleOwner(cache, current, cursor);
    if (!owner || 'redirect' in owner) return owner ?? MISSING;
    const { id, sha1, parsed } = await loadRevision(
      cache,
      owner.page,
      cursor,
      count,
      (a, b) => !!a.sha1 && a.sha1 === b.sha1,
    );
    if (typeof parsed?.redirect === 'string') return parsed.redirect ? { redirect: parsed.redirect } : MISSING;
    const calls = parsed?.links ?? [];
    const canInline = count !== null && parsed?.unknown === null && !calls.some(isModule);
    return { hash: sha1 ?? String(id), revision: id, calls, canInline };
  };
  try {
    const version = await followRedirects(title, lookUp);
    return 'miss' in version ? MISSING : version;
  } catch (error) {
    if (error instanceof DataUnavailableError) return DELETED;
    throw error;
  }
}
