import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { whenTestEnds } from '../support/cleanup.js';

/** A way to a server on this machine that a test can cut, as a failing network would. */
export async function cableTo(url: string) {
  const sockets = new Set<Socket>();
  let isCut = false;
  const relay = createServer((near) => {
    if (isCut) return void near.destroy();
    const far = connect(Number(new URL(url).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ] as const) {
      sockets.add(from);
      from.on('error', () => to.destroy()).pipe(to);
    }
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');

  function cut() {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  }
  whenTestEnds(() => {
    cut();
    relay.close();
  });
  return {
    url: `http://127.0.0.1:${(relay.address() as AddressInfo).port}`,
    cut,
    mend() {
      isCut = false;
    },
  };
}
