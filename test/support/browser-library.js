import { pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { onTestFinished } from 'vitest';
import { createTempFile, startTestServer } from './helpers.js';
import { reply } from './server.js';

let bundle;

/** Returns `philo/browser` as a script that defines `philo`. An import from Node fails the build. */
export async function bundleLibrary() {
  bundle ??= build({
    input: 'src/browser.ts',
    write: false,
    output: { format: 'iife', name: 'philo', minify: true },
    onLog: (_, log) => {
      if (log.code === 'UNRESOLVED_IMPORT') throw new Error(log.message);
    },
  });
  return (await bundle).output[0].code;
}

/** Opens a page that has the library, from a `host` of another origin or from a local `file`. */
export async function openLibraryPage(browser, location = 'host') {
  const html = '<!DOCTYPE html><title>Test</title>';
  const openHost = async () => (await startTestServer((_, response) => reply(response, 200, html))).origin;
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  await page.goto(location === 'host' ? await openHost() : pathToFileURL(createTempFile('page.html', html)).href);
  await page.addScriptTag({ content: await bundleLibrary() });
  return page;
}

/** Runs `followLinks` in `page`. Returns its hops, its waits, and its error if it fails. */
export const followInPage = (page, title, options) =>
  page.evaluate(
    async ([title, { abortAfterWaits, ...options }]) => {
      const result = { hops: [], waits: [] };
      const controller = new AbortController();
      const onWait = (wait) => {
        if (result.waits.push(wait) === abortAfterWaits) controller.abort();
      };
      try {
        for await (const hop of philo.followLinks(title, { ...options, signal: controller.signal, onWait }))
          result.hops.push(hop);
      } catch ({ name, message, suggestions }) {
        result.error = { name, message, suggestions };
      }
      return result;
    },
    [title, options],
  );
