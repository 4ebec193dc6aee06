import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';

/** A real server on a free loopback port. `requests` logs what it is asked. */
export async function startServer(handler, { tls, clock } = {}) {
  const requests = [];
  const listener = (request, response) => {
    requests.push({
      url: request.url,
      headers: request.headers,
      method: request.method,
      at: clock?.now() ?? performance.now(),
    });
    handler(request, response);
  };
  const server = tls ? https.createServer(tls, listener) : http.createServer(listener);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  const close = () => server.close().closeAllConnections();
  return { origin: `${tls ? 'https' : 'http'}://127.0.0.1:${port}`, port, requests, close };
}

export function reply(response, status, body = '', headers = {}) {
  response.writeHead(status, { 'content-type': 'text/html; charset=utf-8', ...headers }).end(body);
  return true;
}
