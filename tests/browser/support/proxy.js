// Stands between the browser and the service, so that a test can break the connection in the ways that networks do.
import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer, request as forward } from 'node:http';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';

/** With this set, the dashboard's files come from that folder, so that an edit needs no rebuild. */
const ASSETS = process.env.ESSAYLENS_ASSETS;
const MEDIA_TYPES = { html: 'text/html', js: 'text/javascript', css: 'text/css', svg: 'image/svg+xml' };

async function serveFromDisk(request, response) {
  const name = new URL(request.url, 'http://localhost').pathname.slice('/assets/'.length) || 'index.html';
  const body = await readFile(join(ASSETS, name)).catch(() => null);
  response.writeHead(body ? 200 : 404, { 'Content-Type': MEDIA_TYPES[name.split('.').pop()] ?? 'text/plain' }).end(body);
}

export async function startProxy(origin) {
  let faults = [];
  let isOffline = false;
  let refused = 0;

  function handle(request, response) {
    if (ASSETS && /^\/($|assets\/)/.test(request.url)) return serveFromDisk(request, response);
    if (isOffline) {
      refused += 1;
      return request.socket.destroy();
    }
    const fault = faults.find(({ pattern }) => pattern.test(`${request.method} ${request.url}`));
    faults = faults.filter((other) => other !== fault);
    const onward = forward(origin + request.url, { method: request.method, headers: request.headers, agent: false }, async (reply) => {
      if (fault?.alter) return response.end(JSON.stringify(fault.alter(await json(reply))));
      if (fault && !(await fault.letsThrough())) {
        reply.resume();
        // As a gateway answers that gave up waiting. A browser would repeat a request whose connection merely closed.
        return response.writeHead(504).end();
      }
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(onward.on('error', () => request.socket.destroy()));
  }

  const server = createServer(handle).listen(0, '127.0.0.1');
  await once(server, 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,

    /** The service does the work of the next such request, and its reply is lost. Resolves when that has happened. */
    loseReply(pattern) {
      return new Promise((resolve) => {
        function letsThrough() {
          resolve();
          return false;
        }
        faults.push({ pattern, letsThrough });
      });
    },

    /** The reply to the next such request waits for `release`. */
    holdReply(pattern) {
      let arrive, release;
      const arrived = new Promise((resolve) => (arrive = resolve));
      const released = new Promise((resolve) => (release = () => resolve(true)));
      function letsThrough() {
        arrive();
        return released;
      }
      faults.push({ pattern, letsThrough });
      return { arrived, release };
    },

    /** For a state that the service cannot be brought into at will. */
    alterReply: (pattern, alter) => faults.push({ pattern, alter }),

    /** Refuses every request during `work`, and returns how many there were. */
    async offlineDuring(work) {
      [isOffline, refused] = [true, 0];
      try {
        await work();
      } finally {
        isOffline = false;
      }
      return refused;
    },

    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}
