import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { generateAtomFeed, parseAtomFeed } from 'feedsmith';
import { expect } from 'vitest';

export const readSummary = (out) => JSON.parse(readFileSync(join(out, 'summary.json'), 'utf8'));

/** Parses a site's feed, and checks the constraints of RFC 4287, sections 3.3, 4.1.1 and 4.1.2. */
export function readFeed(out) {
  const feed = { entries: [], ...parseAtomFeed(readFileSync(join(out, 'feed.xml'), 'utf8')) };
  expect(() => generateAtomFeed(feed, { strict: true })).not.toThrow();
  const items = [feed, ...feed.entries];
  expect(new Set(items.map(({ id }) => id)).size).toBe(items.length);
  expect(feed.authors).toHaveLength(1);
  for (const { id, updated, links } of items) {
    expect(id).toMatch(/^urn:uuid:[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
    expect(updated).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/);
    expect(links.filter(({ rel }) => rel === 'alternate')).toHaveLength(1);
  }
  return feed;
}
