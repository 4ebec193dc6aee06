// `diff` and `confirm` on two editions of a wiki of English Wikipedia's size. It needs about 30 GB of disk.
import { query } from '../dist/index.js';
import { startWiki } from '../test/support/wiki.js';
import { ARTICLE_COUNT, generateHugeDump, REDIRECT_COUNT } from './dumps.js';
import { getFreshPath, measurePhilo, printReport } from './measure.js';

const db = getFreshPath('huge.sqlite');
await measurePhilo(['census', generateHugeDump(ARTICLE_COUNT, REDIRECT_COUNT, 1_000_000), '--db', db]);
const later = getFreshPath('huge-later.sqlite');
await measurePhilo(['census', generateHugeDump(ARTICLE_COUNT, REDIRECT_COUNT, 1_000_000, true), '--db', later]);
const diff = await measurePhilo(['diff', db, later], { quiet: true });
printReport`diff with a later edition: ${diff.seconds} s, ${diff.megabytes} MB`;

// The wiki renders every page as the census read it, but for the busiest gateway, whose walks all need repair.
const [gateway] = query(
  'SELECT title FROM traffic JOIN pages USING (title) WHERE distance = 1 ORDER BY walks DESC LIMIT 1',
  { db: later },
);
const wiki = await startWiki({});
wiki.pages.get = (title) => {
  const [page] = query(`SELECT * FROM pages WHERE title = '${title}'`, { db: later });
  return page && { ...page, links: title === gateway.title || !page.link_title ? [] : [page.link_title] };
};
wiki.pages.has = () => true;
const rateFlags = ['--rate', '20', '--contact', 'bench@example.org'];
const confirm = await measurePhilo(['confirm', '--db', later, '--wiki', wiki.api, ...rateFlags, '--json']);
const { checked, sampled, repairs } = JSON.parse(confirm.stdout);
printReport`confirm, ${checked + sampled} pages and ${repairs.length} repair: ${confirm.seconds} s, ${confirm.megabytes} MB`;
await wiki.close();
