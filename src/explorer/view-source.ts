import type { Dataset } from '../dataset/dataset.js';
import type { GraphAnalysis } from '../graph/analysis.js';
import type { StudyOptions } from '../research/analysis.js';
import { FallbackGraph } from '../research/fallbacks.js';
import { loadHistory } from '../store/history.js';
import { loadGraphAt } from '../store/history-links.js';
import type { ResultsFile } from '../store/results-file.js';
import type { TimelineSource } from './view/timeline.js';
import type { ViewSource } from './view/view-builder.js';

/** Loads what the views of a dataset's measurement are built from. It makes no request. */
export function loadViewSource(dataset: Dataset, options: StudyOptions): ViewSource {
  const fallbacks = new FallbackGraph(dataset, options);
  const { analysis } = fallbacks;
  return {
    analysis,
    site: dataset.file.metadata.site,
    timeline: options.basis === undefined ? loadTimeline(dataset.file, analysis) : null,
    getFallback: (page) => fallbacks.getFallback(page),
  };
}

/** Returns null if the file has only one measurement and no history, or if the analysis has another target. */
function loadTimeline(file: ResultsFile, { graph, target }: GraphAnalysis): TimelineSource | null {
  const history = target === graph.origin.target ? loadHistory(file) : null;
  if (!history || history.since === history.until) return null;
  return { history, getGraphAfter: (event) => loadGraphAt(file, graph, event) };
}
