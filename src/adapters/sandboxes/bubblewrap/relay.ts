import { randomUUID } from 'node:crypto';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuote } from '../../../core/text.js';
import type { Passage } from '../../network/passage.js';
import { listenFor } from '../host/doorway.js';
import type { Root } from '../host/root.js';
import { READY_FD } from './launch.js';
import { DOORWAY } from './layout.js';

/** Each command has a loopback of its own, so one port does for all. It is below those that the kernel hands out. */
export const RELAY_PORT = 31280;

const RELAY = `
const net = require('net');
net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
  const worker = net.connect({ path: '${DOORWAY}', allowHalfOpen: true });
  client.on('error', () => worker.destroy()).pipe(worker);
  worker.on('error', () => client.destroy()).pipe(client);
}).listen(${RELAY_PORT}, '127.0.0.1', () => require('fs').writeSync(1, 'listening\\n'));`;

/** Starts the relay with the worker's own Node, and waits until it listens. The variable is for the single executable. */
export const START_RELAY = `
( /usr/bin/env -i PATCHPILOT_AS_NODE=1 ${shellQuote(process.execPath)} -e ${shellQuote(RELAY)} ${READY_FD}>&- & ) | read -r _ || exit 1`;

/** The worker's end: a socket file, which only the command that gets `mounts` can see. */
export async function openRelay(root: Root, accept: Passage['accept']) {
  const name = randomUUID();
  // A socket's address holds about 100 bytes, and TMPDIR may be longer.
  const folder = await open(root.path);
  try {
    const listener = await listenFor(accept, { path: `/proc/self/fd/${folder.fd}/${name}`, writableAll: true });
    return {
      mounts: ['--ro-bind', join(root.path, name), DOORWAY],
      close: () => listener.close().finally(() => folder.close()),
    };
  } catch (error) {
    await folder.close();
    throw error;
  }
}
