import { once } from 'node:events';
import { createServer, type ListenOptions, type Server, type Socket } from 'node:net';
import type { Passage } from '../../network/passage.js';

/** Far more than any package manager opens, and few enough to leave the worker its own files. */
const MAX_CONNECTIONS = 512;

/** Hands each connection to the proxy, until `close` cuts them all. */
export async function listenFor(
  accept: Passage['accept'],
  place: ListenOptions,
): Promise<{ server: Server; close(): Promise<void> }> {
  const connections = new Set<Socket>();
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (connection) => {
    connections.add(connection);
    connection.on('error', () => {}).on('close', () => connections.delete(connection));
    accept(connection);
  });
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(place), 'listening');
  // A connection that cannot be accepted fails for its client alone.
  server.on('error', () => {});
  return {
    server,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        for (const connection of connections) connection.destroy();
      }),
  };
}
