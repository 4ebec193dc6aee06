import type { Scope } from '../graph/link-graph.js';
import type { Rule } from '../rule/terms.js';
import type { Site } from '../titles/titles.js';
import { removeCredentials } from '../urls.js';

interface CommonMetadata {
  /** The URL of the wiki's api.php, a dump's path, or `sample`. For a census, the wiki that was dumped. */
  wiki: string;
  /** The wiki's URL or the dump's path as the user first gave it, so that the same input finds the file again. */
  address: string | null;
  scope: Scope | null;
  rule: Rule;
  /** The requested title, which may be a redirect. */
  target: string;
  site: Site;
}

/** Walks that follow the wiki as it changes (`live`), or walks of its state at the time `asOf`. */
export type WalkMetadata = CommonMetadata & ({ kind: 'live'; asOf: null } | { kind: 'as-of'; asOf: string });

/** Every article of a dump or ZIM file. */
export interface CensusMetadata extends CommonMetadata {
  kind: 'census';
  /** Set if the census was taken at an earlier time in the dump's revision history. */
  asOf: string | null;
  /** The date of the wiki's state: `asOf`, or else the day of the dump. */
  date: string;
}

/** What holds for all of a file: the row of the table `about`, parsed. */
export type Metadata = WalkMetadata | CensusMetadata;

/** Format 1 lacks `address` and `scope`. */
export interface AboutRow extends Omit<CommonMetadata, 'site' | 'address' | 'scope'> {
  kind: 'walk' | 'census';
  site: string;
  date: string | null;
  address?: string | null;
  scope?: Scope | null;
}

export const getWalkKind = (asOf: string | null) =>
  asOf === null ? ({ kind: 'live', asOf } as const) : ({ kind: 'as-of', asOf } as const);

/** The date of the wiki's state that a file holds. Null for a live file, in which each measurement has its own. */
export const getFixedDate = (metadata: Metadata): string | null =>
  metadata.kind === 'census' ? metadata.date : metadata.asOf;

export function parseAboutRow({ kind, wiki, site, date, address = null, scope = null, ...row }: AboutRow): Metadata {
  const common = { ...row, wiki: removeCredentials(wiki), site: JSON.parse(site), address, scope };
  if (kind === 'walk') return { ...common, ...getWalkKind(date) };
  return { ...common, kind, date: date ?? '', asOf: date?.includes('T') ? date : null };
}

export function toAboutRow(metadata: Metadata): Required<AboutRow> {
  const { wiki, address, scope, rule, target, site } = metadata;
  const kind = metadata.kind === 'census' ? 'census' : 'walk';
  return { kind, wiki, address, scope, rule, target, site: JSON.stringify(site), date: getFixedDate(metadata) };
}
