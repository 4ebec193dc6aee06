import { audit } from './audit.js';
import { census } from './census.js';
import { confirm } from './confirm.js';
import { crawl } from './crawl.js';
import { diff } from './diff.js';
import { exportCommand } from './export.js';
import { history } from './history.js';
import { loops } from './loops.js';
import { path } from './path.js';
import { query } from './query.js';
import { refresh } from './refresh.js';
import { report } from './report.js';
import { serve } from './serve.js';
import { stats } from './stats.js';
import { top } from './top.js';
import { track } from './track.js';
import { walk } from './walk.js';
import { watch } from './watch.js';
import { whatif } from './whatif.js';
import { why } from './why.js';

/** In the order of the help. Each loads its part of the library only when it runs. */
const BY_PURPOSE = {
  'Look at one article:': [path, why],
  'Measure a wiki:': [walk, census, refresh, confirm],
  'Follow it over time:': [history, watch, track],
  'Study the results:': [stats, top, loops, whatif, diff, query, exportCommand],
  'Show them in a browser:': [serve, report],
  'Check links:': [audit, crawl],
};

export const commands = Object.entries(BY_PURPOSE).flatMap(([purpose, group]) =>
  group.map((command) => command.helpGroup(purpose)),
);
