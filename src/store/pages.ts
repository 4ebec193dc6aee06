import type { Outcome } from '../graph/outcomes.js';
import type { Markup, Page, PageLink, PageRecord } from '../graph/page.js';
import { type Site, titleToUrl, urlToTitle } from '../titles/titles.js';

/** The one definition of a row of `pages`. The schema, inserts and copies of earlier measurements follow from it. */

export interface PageRow {
  id: number;
  url: string;
  title: string;
  link_title: string | null;
  next_url: string | null;
  outcome: Outcome | null;
  distance: number | null;
  loop_url: string | null;
  revision: number | null;
  sha1: string | null;
  read_at: string;
  markup: Markup;
  sure: number;
  disambiguation: number | null;
  // Files of earlier formats lack the remaining columns.
  passed_over?: string | null;
  templates?: string | null;
  description?: string | null;
  wikidata_id?: string | null;
  links?: string | null;
}

const PAGE_COLUMN_TYPES: Record<keyof PageRow, string> = {
  id: 'INTEGER',
  url: 'TEXT NOT NULL',
  title: 'TEXT NOT NULL',
  link_title: 'TEXT',
  next_url: 'TEXT',
  outcome: 'TEXT',
  distance: 'INTEGER',
  loop_url: 'TEXT',
  revision: 'INTEGER',
  sha1: 'TEXT',
  read_at: 'TEXT NOT NULL',
  markup: 'TEXT NOT NULL',
  sure: 'INTEGER NOT NULL',
  disambiguation: 'INTEGER',
  passed_over: 'TEXT',
  templates: 'TEXT',
  description: 'TEXT',
  wikidata_id: 'TEXT',
  links: 'TEXT',
};

/** An item of the JSON list in `pages.links`. The target is a URL or, to keep a census small, a page's id. */
export type StoredLink = [
  position: number,
  title: string,
  inParentheses: number,
  italic: number,
  sure: number,
  target: string | number | null,
];

/** The columns of the view `links`, from a table `page` that is joined with `json_each(page.links) AS link`. */
export const LINK_COLUMNS = `page.url, value ->> 0 AS position, value ->> 1 AS title, value ->> 2 AS in_parentheses,
    value ->> 3 AS italic, value ->> 4 AS sure,
    iif(typeof(value ->> 5) = 'integer', (SELECT url FROM pages WHERE id = link.value ->> 5), value ->> 5) AS target_url`;

const toJson = (list: readonly unknown[] | null | undefined): string | null => (list ? JSON.stringify(list) : null);

/** The columns that follow from the page alone, without those that follow from the graph. */
export function toPageRow(
  page: PageRecord,
  site: Site,
): Required<Omit<PageRow, 'id' | 'outcome' | 'distance' | 'loop_url' | 'sha1'>> {
  const toStoredLink = ({ position, title, inParentheses, italic, sure, target }: PageLink): StoredLink => {
    return [position, title, Number(inParentheses), Number(italic), Number(sure), target && titleToUrl(target, site)];
  };
  return {
    url: titleToUrl(page.title, site),
    title: page.title,
    link_title: page.linkTitle,
    next_url: page.next && titleToUrl(page.next, site),
    revision: page.revision,
    read_at: page.readAt,
    markup: page.markup,
    sure: Number(page.sure),
    disambiguation: page.disambiguation === null ? null : Number(page.disambiguation),
    passed_over: toJson(page.passedOver),
    templates: toJson(page.templates),
    description: page.description ?? null,
    wikidata_id: page.wikidataId ?? null,
    links: toJson(page.links?.map(toStoredLink)),
  };
}

export function parsePageRow(row: PageRow, site: Site, getTitle: (pageId: number) => string): Page {
  const parseLink = ([position, title, inParentheses, italic, sure, target]: StoredLink): PageLink => ({
    position,
    title,
    inParentheses: inParentheses === 1,
    italic: italic === 1,
    sure: sure === 1,
    target: typeof target === 'number' ? getTitle(target) : target && urlToTitle(target, site),
  });
  return {
    url: row.url,
    title: row.title,
    linkTitle: row.link_title,
    next: row.next_url && urlToTitle(row.next_url, site),
    revision: row.revision,
    readAt: row.read_at,
    markup: row.markup,
    sure: row.sure === 1,
    disambiguation: row.disambiguation === null ? null : row.disambiguation === 1,
    passedOver: JSON.parse(row.passed_over ?? 'null'),
    templates: JSON.parse(row.templates ?? 'null'),
    description: row.description ?? null,
    wikidataId: row.wikidata_id ?? null,
    links: row.links ? JSON.parse(row.links).map(parseLink) : null,
  };
}

/** The column definitions for CREATE TABLE, without `omitted`. */
export const formatPageColumns = (...omitted: (keyof PageRow)[]): string =>
  Object.entries(PAGE_COLUMN_TYPES)
    .filter(([column]) => !omitted.includes(column as keyof PageRow))
    .map((definition) => definition.join(' '))
    .join(', ');
