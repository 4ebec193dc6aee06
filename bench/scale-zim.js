// The census of a ZIM file of English Wikipedia's size, and `confirm` on it. Generating the file needs 12 GB of memory.
import { stats } from '../dist/index.js';
import { startWiki } from '../test/support/wiki.js';
import { ABSENT_REDIRECT_PREFIX, ARTICLE_COUNT, generateHugeZim, REDIRECT_COUNT } from './dumps.js';
import { getFreshPath, measurePhilo, printReport } from './measure.js';

const db = getFreshPath('huge-zim.sqlite');
// The absent redirects leave walks unfinished.
const census = await measurePhilo(['census', generateHugeZim(ARTICLE_COUNT, REDIRECT_COUNT), '--db', db], {
  expectedCode: 1,
});
printReport`census of a ZIM file: ${census.seconds} s and ${census.megabytes} MB; serial part ${census.mainThreadCpu} s; ${stats({ db }).unfinished} unfinished walks`;

const wiki = await startWiki({});
wiki.pages.has = () => true;
wiki.pages.get = (title) => ({
  title,
  links: [],
  revision: 1,
  touched: '2020-01-01T00:00:00Z',
  redirect: title.startsWith(ABSENT_REDIRECT_PREFIX) ? title.slice(ABSENT_REDIRECT_PREFIX.length) : undefined,
});
// At 200 API requests a minute, this waits for about 9 minutes.
const flags = ['--db', db, '--wiki', wiki.api, '--contact', 'bench@example.org', '--json'];
const confirm = await measurePhilo(['confirm', ...flags]);
printReport`confirm, ${JSON.parse(confirm.stdout).resolved} titles in ${wiki.requests.length} requests: ${confirm.cpu} s of CPU, ${confirm.megabytes} MB; ${stats({ db }).unfinished} unfinished walks`;
await wiki.close();
