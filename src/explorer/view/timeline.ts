import type { LinkGraph } from '../../graph/link-graph.js';
import type { History, HistoryEvent } from '../../graph/timeline.js';

/** A file's history, and the links as they were just after each of its events. */
export interface TimelineSource {
  history: History;
  getGraphAfter(event: HistoryEvent): LinkGraph;
}

/** Identifies an event in the page's URL. */
export const getEventKey = ({ time, title, revision }: HistoryEvent): string => `${revision ?? time} ${title}`;
