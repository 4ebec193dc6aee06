import { expect, test } from 'vitest';
import { census, stats, walk } from '../../src/index.js';
import { createTempFile, queryRows, readStoredLinks } from '../support/helpers.js';
import { buildZimWiki } from '../support/zim.js';

const PHILOSOPHY = { title: 'Philosophy', links: [] };
const linkTo = (...hrefs) => `<p>It is ${hrefs.map((href) => `<a href="${href}">this</a>`).join(', ')}.</p>`;
const createZim = (pages, options, name = 'wiki.zim') => createTempFile(name, buildZimWiki(pages, options));

/** The links of a census, which must equal those of a walk of every article. */
async function readLinks(pages, options) {
  const wiki = createZim(pages, options);
  const links = readStoredLinks((await census([wiki], { db: createTempFile() })).db);
  const walked = await walk({ wiki, db: createTempFile(), count: 100, target: 'Philosophy' });
  expect(readStoredLinks(walked.db)).toEqual(links);
  return links;
}

test('in a file of 2018, an entry whose title is not its page name is named by its path', async () => {
  const pages = [
    { ...PHILOSOPHY, path: 'Philosophy.html' },
    { title: 'Singer', path: 'Singer.html', body: linkTo('./Blue_Album.html', './Philosophy.html') },
    { title: 'Blue Album', path: 'Blue_Album.html', shownAs: '<i>Blue Album</i>', body: linkTo('./AC_DC.html') },
    { title: 'AC/DC', path: 'AC_DC.html', shownAs: '<b>AC/DC</b>', body: linkTo('./R%26B.html') },
    { title: 'R&B', path: 'R&B.html', shownAs: 'R&amp;B', body: linkTo('./IPod.html') },
    { title: 'IPod', path: 'IPod.html', shownAs: 'iPod', body: linkTo('./Singer_(film).html') },
    { title: 'Singer (film)', path: 'Singer_(film).html', shownAs: 'Singer', body: linkTo('./Philosophy.html') },
  ];
  expect(await readLinks(pages, { layout: 'old' })).toEqual({
    Singer: 'Blue Album',
    'Blue Album': 'AC/DC',
    'AC/DC': 'R&B',
    'R&B': 'IPod',
    IPod: 'Singer (film)',
    'Singer (film)': 'Philosophy',
    Philosophy: null,
  });
});

test('two articles may share a display title, but a copy of an article is a redirect to it', async () => {
  const pages = [
    PHILOSOPHY,
    { title: 'Mercury', body: linkTo('./Philosophy') },
    { title: 'Mercury (planet)', shownAs: 'Mercury', body: linkTo('./Sun') },
    { title: 'Hg/Element', shownAs: 'Mercury', body: linkTo('../Philosophy') },
    { title: 'Sun', links: ['Hg/Element'] },
  ];
  expect(await readLinks(pages)).toEqual({
    Mercury: 'Philosophy',
    'Mercury (planet)': 'Sun',
    Sun: 'Mercury',
    Philosophy: null,
  });
});

test.each(['Why?', '"Heroes" (song)', `Moore's law`, `The "Boys'"`, '100% R&copy', '/dev/null', 'A?b=c/D'])(
  'a section redirect leads to %s, whose title it does not escape',
  async (title) => {
    const pages = [
      PHILOSOPHY,
      { title, links: ['Philosophy'] },
      { title: 'Why', links: [] },
      { title: 'Alias', redirect: `${title}#"Uses"?` },
      { title: 'Old/Alias', redirect: `${title}#Uses` },
      { title: 'A', links: ['Alias'] },
      { title: 'B', links: ['Old/Alias'] },
    ];
    expect(await readLinks(pages)).toMatchObject({ A: title, B: title, [title]: 'Philosophy' });
  },
);

test.each(['new', 'old'])('slashes in titles and hrefs, in the %s layout', async (layout) => {
  const pages = [
    PHILOSOPHY,
    { title: 'Unix', body: linkTo('.//dev/null') },
    { title: '/dev/null', body: linkTo('../Philosophy') },
    { title: '/dev/zero', body: linkTo('../..//e/') },
    { title: '/e/', body: linkTo('../../OS/2') },
    { title: 'OS/2', body: linkTo('../../I/Logo.png', './3') },
    { title: 'OS/3', body: linkTo(`../../${layout === 'new' ? 'C' : 'A'}/Unix`) },
  ];
  expect(await readLinks(pages, { layout })).toEqual({
    Unix: '/dev/null',
    '/dev/null': 'Philosophy',
    '/dev/zero': '/e/',
    '/e/': 'OS/2',
    'OS/2': 'OS/3',
    'OS/3': 'Unix',
    Philosophy: null,
  });
});

test.each([
  [undefined, 'wiki.zim', null],
  [undefined, 'my_old_copy.zim', null],
  [undefined, 'wikipedia_xx_all_nopic_2015-05.zim', null],
  [undefined, 'wikipedia_xx_nopic_2015-05.zim', null],
  [undefined, 'wikipedia_xx_chemistry_nopic_2015-05.zim', 'selection'],
  ['wikipedia_xx', 'wiki.zim', null],
  ['wikipedia_xx_top', 'wikipedia_xx_all_2015-05.zim', 'selection'],
])('a file with the Name %s and the file name %s has the scope %s', async (Name, fileName, scope) => {
  const wiki = createZim([PHILOSOPHY], { metadata: { Name } }, fileName);
  expect((await census([wiki], { db: createTempFile() })).scope).toBe(scope);
});

test('HTML entries that are neither articles nor redirects are reported, and links to them are unknown', async () => {
  const pages = [
    PHILOSOPHY,
    { title: 'A', links: ['Odd', 'Philosophy'] },
    { title: 'Odd', html: '<p>New markup</p>' },
    { title: 'B<', links: [] },
    { title: 'Portail:X', namespace: 100, links: [] },
  ];
  const notices = [];
  const onNotice = (message) => notices.push(message);
  const { db } = await census([createZim(pages)], { db: createTempFile(), onNotice });
  await census([createZim([PHILOSOPHY])], { db: createTempFile(), onNotice });
  expect(notices).toEqual(['Skipped 2 HTML entries that are neither articles nor redirects: "B<", "Odd".']);
  expect(stats({ db })).toMatchObject({ walks: 1, unfinished: 1 });
});

test('a description and a disambiguation marker are stored, and are otherwise NULL', async () => {
  const wiki = createZim([
    { title: 'Philosophy', body: '<div class="shortdescription noprint" style="display:none">Q &amp; A</div>' },
    { title: 'Austin', body: '<meta property="mw:PageProp/disambiguation"><p>It may be:</p>' },
  ]);
  for (const { db } of [
    await census([wiki], { db: createTempFile() }),
    await walk({ wiki, db: createTempFile(), count: 2, target: 'Philosophy' }),
  ]) {
    expect(queryRows(db, 'SELECT description, disambiguation FROM pages ORDER BY title')).toEqual([
      { description: null, disambiguation: 1 },
      { description: 'Q & A', disambiguation: null },
    ]);
  }
});
