import * as v from 'valibot';
import * as censusModule from '../census/census.js';
import * as reportModule from '../explorer/report/report.js';
import * as serverModule from '../explorer/server.js';
import * as historyModule from '../history/history.js';
import * as pageHistoryModule from '../history/page-history.js';
import * as watchModule from '../history/watch.js';
import * as auditModule from '../linkcheck/audit/audit.js';
import * as crawlModule from '../linkcheck/crawl/crawl.js';
import * as confirmModule from '../measure/confirm.js';
import * as refreshModule from '../measure/refresh.js';
import * as walkModule from '../measure/walk.js';
import * as diffModule from '../research/diff.js';
import * as exportModule from '../research/export.js';
import * as pathModule from '../research/path.js';
import * as queryModule from '../research/query.js';
import * as statsModule from '../research/stats.js';
import * as topModule from '../research/top.js';
import * as weakLinksModule from '../research/weak-links.js';
import * as whatIfModule from '../research/whatif.js';
import * as whyModule from '../research/why.js';
import * as trackModule from '../track/track.js';
import {
  basis,
  COMMON,
  callback,
  FILE,
  flag,
  limit,
  MEASURE,
  nonNegativeInteger,
  nonNegativeNumber,
  positiveInteger,
  positiveNumber,
  rules,
  STUDY,
  strings,
  text,
  WIKI,
} from './schemas.js';
import { addValidation } from './validation.js';

/** The library's functions, each with the schemas of its arguments and options. */

export const walk = addValidation(
  walkModule.walk,
  {},
  {
    ...MEASURE,
    rule: rules,
    at: text,
    count: v.number(),
    seen: v.number(),
    margin: v.number(),
    titles: strings,
    category: text,
    depth: nonNegativeInteger,
    startsFrom: text,
  },
);
export const refresh = addValidation(refreshModule.refresh, {}, { ...MEASURE, limit, basis });
export const confirm = addValidation(confirmModule.confirm, {}, MEASURE);
export const census = addValidation(
  censusModule.census,
  { inputs: strings },
  {
    ...v.omit(v.object(FILE), ['directory']).entries,
    rule: rules,
    target: text,
    at: text,
    links: flag,
    whole: flag,
    mirror: text,
    downloads: text,
    confirmDownload: callback,
  },
);

const minShare = v.number();
export const history = addValidation(
  historyModule.history,
  {},
  { ...MEASURE, since: text, minShare, onWalkProgress: callback },
);
export const pageHistory = addValidation(pageHistoryModule.pageHistory, { title: text }, { ...WIKI, since: text });
export const watch = addValidation(
  watchModule.watch,
  {},
  { ...WIKI, minShare, everySeconds: v.number(), once: flag, onEvent: callback },
);
export const track = addValidation(
  trackModule.track,
  { wikis: strings },
  {
    ...v.omit(v.object(MEASURE), ['db', 'wiki', 'maxAgeHours']).entries,
    count: v.number(),
    out: text,
    minShare,
    since: text,
    baseUrl: text,
    onAlert: callback,
    onFailure: callback,
  },
);

const BROWSE = { ...WIKI, at: text, revision: positiveInteger };
export const paths = addValidation(
  pathModule.paths,
  { titles: strings },
  { ...BROWSE, explain: flag, onHop: callback, onPath: callback, onMiss: callback },
);
export const why = addValidation(whyModule.why, { title: v.string() }, BROWSE);

const STATS = { ...STUDY, binWidth: positiveInteger };
export const stats = addValidation(statsModule.stats, {}, STATS);
export const statsBy = addValidation(statsModule.statsBy, { expression: text }, STATS);
export const statsOfFiles = addValidation(statsModule.statsOfFiles, { paths: strings }, STATS);
export const loops = addValidation(statsModule.loops, {}, { ...STUDY, limit, all: flag });

const RANKING = { ...STUDY, limit, chains: flag };
const FETCHING = { ...BROWSE, ...STUDY, onFailure: callback };
export const top = addValidation(topModule.top, {}, RANKING);
export const weakLinks = addValidation(weakLinksModule.weakLinks, {}, RANKING);
export const weakLinksFetching = addValidation(weakLinksModule.weakLinksFetching, {}, { ...FETCHING, ...RANKING });

const EDIT = { page: v.string(), newLink: v.nullish(v.string()) };
export const whatIf = addValidation(whatIfModule.whatIf, EDIT, STUDY);
export const whatIfFetching = addValidation(whatIfModule.whatIfFetching, EDIT, FETCHING);

export const diff = addValidation(
  diffModule.diff,
  { oldPath: text, newPath: text },
  { ...COMMON, target: text, limit },
);
export const query = addValidation(
  queryModule.query,
  { sql: v.string() },
  {
    ...FILE,
    at: text,
    params: v.union([v.array(v.unknown()), v.record(v.string(), v.unknown())]),
  },
);

const EXPORT = { ...STUDY, minWalks: nonNegativeInteger };
export const exportRows = addValidation(exportModule.exportRows, {}, EXPORT);
export const exportPages = addValidation(
  exportModule.exportPages,
  {},
  { ...EXPORT, format: v.picklist(['csv', 'json', 'graphml', 'dot']) },
);

export const serve = addValidation(
  serverModule.serve,
  {},
  { ...WIKI, ...STUDY, port: v.pipe(nonNegativeInteger, v.maxValue(65_535)) },
);
export const report = addValidation(reportModule.report, {}, { ...STUDY, out: text, compare: strings, offline: flag });

const LINK_CHECK = { ...COMMON, db: text, timeoutSeconds: positiveNumber, allowPrivate: flag };
export const audit = addValidation(
  auditModule.audit,
  {},
  {
    ...LINK_CHECK,
    wiki: text,
    fromDumpFile: text,
    namespaces: v.array(v.union([v.string(), v.number()])),
    recheckAfterDays: nonNegativeNumber,
    failOnBroken: flag,
    waitSeconds: nonNegativeNumber,
    dumpFile: text,
    resultBrokenFile: text,
    resultNohttpsFile: text,
    resultUnverifiedFile: text,
    onPlan: callback,
  },
);
export const crawl = addValidation(
  crawlModule.crawl,
  { location: v.optional(v.string()) },
  {
    ...LINK_CHECK,
    concurrency: positiveInteger,
    accept: v.array(positiveInteger),
    headers: v.record(v.string(), v.string()),
    ignoreRobots: flag,
    maxUrls: limit,
    maxDepth: v.union([v.literal(0), limit]),
    maxSeries: limit,
    exclude: v.array(v.instance(RegExp)),
    within: text,
    external: flag,
    assets: flag,
    fragments: flag,
    linkTexts: flag,
    resume: flag,
    formatOption: callback,
    onUrl: callback,
  },
);
