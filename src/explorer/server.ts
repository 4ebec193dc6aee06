import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { findResultsPath } from '../dataset/paths.js';
import type { WikiOptions } from '../dataset/wiki.js';
import { getErrorCode, getErrorMessage, PhiloError } from '../errors.js';
import { systemClock } from '../http/clock.js';
import { getPackagePath } from '../package.js';
import type { StudyOptions } from '../research/analysis.js';
import { requireSameOrigin, securityHeaders } from './guard.js';
import { createRoutes, WaitBroadcaster } from './routes.js';
import { INITIAL_STATE } from './view/view-state.js';
import { WatchedFile } from './watched-file.js';

const DEFAULT_PORT = 7445;
const STATIC_FILES = [
  ['/', 'index.html', 'text/html'],
  ['/main.js', 'main.js', 'text/javascript'],
  ['/style.css', 'style.css', 'text/css'],
];

export interface ServeOptions extends StudyOptions, WikiOptions {
  /** 0 takes any free port. */
  port?: number;
}

export interface Explorer {
  url: string;
  close(): void;
}

/**
 * Serves the explorer for a walk or census file, on 127.0.0.1 only. It never writes the file. Throws a PhiloError
 * if there is no such measurement, or if the port is not free.
 */
export async function serve(options: ServeOptions = {}): Promise<Explorer> {
  const path = findResultsPath(options);
  // Asked now, because the page would hang on a question that a later request puts to the terminal.
  const contact = options.contact ?? (await options.askForContact?.());
  const waits = new WaitBroadcaster(options.clock ?? systemClock);
  using resources = new DisposableStack();
  const watchedFile = resources.use(
    new WatchedFile(path, {
      ...options,
      contact,
      askForContact: undefined,
      onWait: waits.publish,
    }),
  );
  // This fills the caches, so that the first view is quick.
  watchedFile.read(({ builder }) => builder.build(INITIAL_STATE, 1));

  const app = new Hono().use(requireSameOrigin, securityHeaders).route('/api', createRoutes(watchedFile, waits));
  for (const [route, name, type] of STATIC_FILES) {
    const content = readFileSync(getPackagePath(`dist/explorer/page/${name}`), 'utf8');
    app.get(route, (context) => context.body(content, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await listen(server, options.port ?? DEFAULT_PORT);
  resources.defer(() => server.close().closeAllConnections());
  const running = resources.move();
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/`, close: () => running.dispose() };
}

async function listen(server: Server, port: number): Promise<void> {
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if (!/^(EADDRINUSE|EACCES)$/.test(getErrorCode(error))) throw error;
    const cause = getErrorCode(error) === 'EADDRINUSE' ? 'is in use' : `is not allowed (${getErrorMessage(error)})`;
    throw new PhiloError(`Port ${port} ${cause}.`, {
      code: 'port_unavailable',
      hint: (option) => `Choose another with ${option('port')}.`,
    });
  }
}
