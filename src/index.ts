export type { CensusOptions, CensusReport, MultiRuleCensusOptions } from './census/census.js';
export { NoSuchArticle, PhiloError, UsageError } from './errors.js';
export type { Report, ReportOptions } from './explorer/report/report.js';
export type { Explorer, ServeOptions } from './explorer/server.js';
export type { RankedPage } from './graph/analysis.js';
export type { ChangedLink, Diff, Flip } from './graph/compare.js';
export type { Bin } from './graph/histogram.js';
export type { Outcome } from './graph/outcomes.js';
export type { Page, PageLink } from './graph/page.js';
export type { Loop, Stats, WikitextStats } from './graph/summary.js';
export type {
  ChangeCause,
  Gap,
  History,
  HistoryEvent,
  LinkChange,
  MeasurementPoint,
  SampleCheck,
  SeriesPoint,
} from './graph/timeline.js';
export type { HistoryOptions, HistoryReport } from './history/history.js';
export type { PageHistory } from './history/page-history.js';
export type { WatchOptions } from './history/watch.js';
export * from './library/functions.js';
export type { AuditOptions, AuditReport } from './linkcheck/audit/audit.js';
export type { CrawlOptions, CrawlReport } from './linkcheck/crawl/crawl.js';
export type { ConfirmOptions, ConfirmReport } from './measure/confirm.js';
export type { UnresolvedTitle } from './measure/missing-titles.js';
export type { WalkProgress } from './measure/progress.js';
export type { RefreshOptions, RefreshReport } from './measure/refresh.js';
export type { Failure } from './measure/scheduler.js';
export type { MultiRuleWalkOptions, WalkOptions, WalkReport } from './measure/walk.js';
export type { StudyOptions } from './research/analysis.js';
export type { DiffOptions } from './research/diff.js';
export type { ExportFormat, ExportOptions, ExportRow, ExportRowsOptions } from './research/export.js';
export type { WhatIfOptions } from './research/fallbacks.js';
export type { Hop, Path, PathOptions } from './research/path-sources.js';
export type { QueryOptions } from './research/query.js';
export type { FileStats, GroupStats, LoopsOptions, StatsOptions } from './research/stats.js';
export type { Top, TopOptions } from './research/top.js';
export type { WeakLink, WeakLinkOptions } from './research/weak-links.js';
export type { WhatIf } from './research/whatif.js';
export { extractLinks, type FirstLink, type FirstLinkOptions, firstLink } from './rule/extract.js';
export type { Candidate, ProseLink } from './rule/rule.js';
export type { Rule } from './rule/terms.js';
export type { SqlParameters, SqlValue } from './store/query.js';
export type { TrackOptions, TrackReport } from './track/track.js';
export type { Explanation } from './traversal/explanation.js';
