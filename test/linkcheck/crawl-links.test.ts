import { deflateRawSync } from 'node:zlib';
import { load } from 'cheerio';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { visitTags } from '../../src/linkcheck/crawl/tags.js';
import { reply } from '../support/server.js';
import { crawlSite, createRedirectHandler, createTypedHandler, formatLinks, listBroken } from '../support/site.js';
import { selectSize } from '../support/sizes.js';

test('finds links as a browser does, and asks for each once, as written', async () => {
  const page = `${formatLinks('gone', '/a%5Cb', '/wiki/Help:X', '/f#L7', '/f#:~:text=hi', '/f#100%', '/f?a=1&amp;b=2', 'mailto:a@example.org', 'http://[bad')}
    <link rel=pingback href=/no><template><a href=/no></template><link rel="preconnect" href="http://cdn.test"><!-- ${formatLinks('/no')} --><script>'${formatLinks('/no')}'</script><AREA HREF=/based><img src=/image>`;
  const latin = (_, response) =>
    reply(response, 200, Buffer.from(`<base href="/x/">${formatLinks('é?é')}`, 'latin1'), {
      'content-type': 'text/html; charset=iso-8859-1',
    });
  const { rows, requests, totals } = await crawlSite({
    '/': formatLinks('/d/p'),
    '/d/p': page,
    '/a%5Cb': '',
    '/wiki/Help:X': '',
    '/f': '',
    '/f?a=1&b=2': '',
    '/based': latin,
    '/x/%C3%A9?%E9': '',
  });
  expect(totals).toEqual({ 200: 8, 404: 1, none: 1 });
  expect(rows).toMatchObject({
    '/d/gone': { status: 404, referrers: ['/d/p'] },
    'http://[bad': { reason: 'Invalid URL' },
  });
  expect(requests).toHaveLength(10);
});

test('assets are checked only if requested', async () => {
  const { rows } = await crawlSite(
    { '/': '<img src=/a srcset="/b 1x, /c 2x"><script src=/d></script>' },
    { assets: true },
  );
  expect(Object.keys(rows)).toEqual(['/', '/a', '/b', '/c', '/d']);
});

test.each([
  ['text/html', '<svg><title/><style/><svg/></svg><script>"<a href=/no>"</script><a href="/found">'],
  ['text/html', '<script/><a href="/no"></script><template/><a href="/no"></template><a href="/found">'],
  ['application/xhtml+xml', '<script src="x.js"/><template/><![CDATA[><a href="/no">]]><a href="/found"/>'],
  ['text/html', '<meta content="0; URL=\'/found\'" http-equiv="Refresh"><meta name="x" content="0; url=/no">'],
  ['text/html', '<meta http-equiv="refresh" content="60"><meta http-equiv="refresh" content="5,/found">'],
])('finds the links that a browser would in %s: %s', async (type, page) => {
  const { rows } = await crawlSite({ '/': (_, response) => reply(response, 200, page, { 'content-type': type }) });
  expect(Object.keys(rows)).toEqual(['/', '/found']);
});

function listTags(html) {
  const found = [];
  const isRelevant = (_, name) => name === 'href' || name === 'id';
  visitTags(Buffer.from(html), false, {
    isRelevant,
    onTag: (tag, { href, id }) => found.push(`${tag === 'area'} ${href} ${id}`),
  });
  return found;
}

test('reads the tags that a standard HTML parser does', async () => {
  // The standard's tree builder copies an <a> that is left open, so <area> stands in for it.
  const pieces = `<area,<area href=,<AREA HREF = ,<span, id=, href,=, class="n",>,>,/>,/,",",',<,<!--,-->,--!>,<!,<?,-,x,é,à,&amp;,&copy,\t, ,<p>,</p>,</,<span class="n">,<script>,</script>,<style>,</STYLE >,<title>,</title>,<textarea>,</textarea>`;
  const page = fc
    .array(fc.constantFrom(...pieces.split(',')), { maxLength: 30, size: 'max' })
    .map((all) => all.join(''));
  await fc.assert(
    fc.property(page, (html) => {
      // Here a script ends at its first end tag. The standard has one exception, which is left out.
      fc.pre(!/<script.*<!--.*<script/s.test(html));
      const elements = [...load(html)('[href], [id]')];
      expect(listTags(html)).toEqual(
        elements.map(({ name, attribs }) => `${name === 'area'} ${attribs.href} ${attribs.id}`),
      );
    }),
    { seed: 1, numRuns: 5000 },
  );
});

test.each(['<', '<a ', '<a x="', '<!--', '<b class="', '<script>', '<svg><![CDATA[', 'a', ' ', '-', '<b>'])(
  'a page of %j over and over is read to its end',
  (piece) => {
    for (const opening of ['', '<', '<a x', '<!--'])
      expect(listTags(`<area href=x>${opening}${piece.repeat(selectSize(1e6, 8e6) / piece.length)}`)).toEqual([
        'true x undefined',
      ]);
  },
);

test.each([
  ['no Content-Type', createTypedHandler('', `\n <!DOCTYPE html>${formatLinks('/gone')}`)],
  ['no Content-Type, in UTF-16', createTypedHandler('', Buffer.from(`\ufeff${formatLinks('/gone')}`, 'utf16le'))],
  ['an unknown type', createTypedHandler('application/unknown', formatLinks('/gone'))],
  [
    'bare deflate',
    (_, response) => reply(response, 200, deflateRawSync(formatLinks('/gone')), { 'content-encoding': 'deflate' }),
  ],
])('reads a page with %s, at the start or later', async (_, page) => {
  for (const routes of [{ '/': page }, { '/': formatLinks('/p'), '/p': page }])
    expect(listBroken((await crawlSite(routes)).rows)).toEqual(['/gone']);
});

test('text is not read as a page, and an address that Cloudflare hides is not requested', async () => {
  const { rows, passed } = await crawlSite({
    '/': formatLinks('/a', '/b', '/cdn-cgi/l/email-protection#0a1b'),
    '/a': createTypedHandler('text/plain', formatLinks('/gone')),
    '/b': createTypedHandler('', `Write ${formatLinks('/gone')}`),
  });
  expect([passed, rows['/cdn-cgi/l/email-protection'].reason]).toEqual([true, expect.stringMatching(/Cloudflare/)]);
});

test('assets include frames, objects and what an SVG image names', async () => {
  const routes = {
    '/': `<frame src=/a><object data=/b></object><input type=image src=/c>
      <svg><use href="/d#icon"/><use href="#from-a-script"/><image xlink:href="/e"/><a xlink:href="/link"></a></svg>`,
  };
  expect(listBroken((await crawlSite(routes)).rows)).toEqual(['/link']);
  const { rows } = await crawlSite(routes, { assets: true, fragments: true });
  expect(listBroken(rows)).toEqual(['/a', '/b', '/c', '/d', '/e', '/link']);
});

test.each(['<style>a{src:url(@)}</style>', `<p style='src:url("@")'>`, '<img src="@">', '<img srcset="@ 1x">'])(
  'links are found after 12 MB of data in %s',
  async (markup) => {
    const page = markup.replace('@', `data:font/woff;base64,${'A'.repeat(12e6)}`) + formatLinks('/gone');
    expect(listBroken((await crawlSite({ '/': page }, { assets: true })).rows)).toEqual(['/gone']);
  },
);

test('assets include what styles name', async () => {
  const routes = {
    '/': `<link rel=stylesheet href=/css/a.css><style>p{background:URL( "/1" )}</style><p style="background:url('/2')">`,
    '/css/a.css': createTypedHandler(
      'text/css',
      '@namespace url(/no); @import "b.css"; /* url(/no) */ a{content:"url(/no)";mask:url(#m);src:url(data:,x),url(../3\\)) }',
    ),
    '/css/b.css': createTypedHandler('text/css', 'a{src:url(4?#iefix)}'),
  };
  expect((await crawlSite(routes)).passed).toBe(true);
  const { rows } = await crawlSite(routes, { assets: true, fragments: true });
  expect([listBroken(rows), rows['/3)'].referrers]).toEqual([['/1', '/2', '/3)', '/css/4?'], ['/css/a.css']]);
});

test('a fragment must name an anchor, unless a browser or a script needs none', async () => {
  const good = [
    '',
    'top',
    'TOP',
    'id',
    'old',
    'é',
    '%C3%A9',
    '50%',
    'a%20b',
    'mine',
    ':~:text=hi',
    'id:~:text=hi',
    '/route',
    '!route',
    'tab=2',
    'L7',
  ];
  const routes = {
    '/': `<p id=here>${formatLinks('#here', '#nowhere', '/p#ID', '/p#field', '/p#hidden', ...good.map((name) => `/p#${name}`))}
      ${formatLinks('/moved#id', '/moved#lost', '/renamed#any', '/refresh#any', '/file.pdf#any', '/gone#any', '/later')}`,
    '/p': `<p id=id><a name=old></a><p id=é><p id="50%"><p id="a b"><p id=user-content-mine><input name=field><template><p id=hidden></template>`,
    '/later': formatLinks('/p#ID', '/p#ID', '/#here', '/moved#late'),
    '/moved': createRedirectHandler('/p'),
    '/renamed': createRedirectHandler('/p#id'),
    '/refresh': '<meta http-equiv=refresh content="0;url=/p">',
    '/file.pdf': createTypedHandler('application/pdf', '%PDF'),
  };
  expect(listBroken((await crawlSite(routes)).rows)).toEqual(['/gone']);
  for (const concurrency of [1, 8]) {
    const { rows } = await crawlSite(routes, { fragments: true, concurrency });
    expect(listBroken(rows)).toEqual([
      '/#nowhere',
      '/gone',
      '/moved#late',
      '/moved#lost',
      '/p#ID',
      '/p#field',
      '/p#hidden',
    ]);
    expect(rows['/p#ID']).toMatchObject({ reason: 'no such anchor', referrers: ['/', '/later'] });
  }
});
