import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { connect } from 'node:net';
import { type Duplex, PassThrough } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from '@jest/globals';
import { relayedConnections } from '../../../src/adapters/network/relayed.js';
import { assetUrl } from '../../../src/core/assets.js';
import { cleanups, heardUntilClosed, passageFor, website } from './bench.js';

async function relayTo(accept: (connection: Duplex) => void) {
  const child = spawn(process.execPath, [fileURLToPath(assetUrl('relay.cjs'))]);
  cleanups.push(() => child.kill());
  const relayed = relayedConnections(child.stdin, accept);
  child.stdout.on('data', relayed.write).on('end', relayed.close);
  const port = Number(await relayed.port);
  return { child, dial: () => connect(port, '127.0.0.1') };
}

describe('the relay', () => {
  it('carries many connections both ways, past one that is not read, and exits with its input', async () => {
    const { child, dial } = await relayTo((connection) => connection.pipe(connection));
    const stalled = dial().on('error', () => {});
    stalled.write(Buffer.alloc(20_000_000));

    const sent = Array.from({ length: 50 }, () => randomBytes(300_000));
    const echoes = await Promise.all(sent.map((bytes) => buffer(dial().end(bytes))));
    expect(echoes.map((echo, index) => sent[index]?.equals(echo))).not.toContain(false);

    child.stdin.end();
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  it("delivers the whole of the proxy's last answer before it hangs up", async () => {
    const long = 'x'.repeat(5_000_000);
    const proxy = await passageFor({ to: (await website((_, response) => response.end(long))).port });
    const { dial } = await relayTo(proxy.accept);
    const answerTo = (sent: string) => {
      const socket = dial();
      socket.write(sent);
      return heardUntilClosed(socket);
    };

    expect(await answerTo('CONNECT a.test:22 HTTP/1.1\r\n\r\n')).toMatch(/^HTTP\/1.1 403.*INSTALL_HOSTS\.\n$/s);
    for (const sent of ['GET http://a.test/', 'CONNECT a.test:80 HTTP/1.1\r\n\r\nGET /']) {
      const answer = await answerTo(`${sent} HTTP/1.1\r\nHost: a.test\r\nConnection: close\r\n\r\n`);
      expect(answer.endsWith(long)).toBe(true);
    }
  });

  it('is given up on if it prints anything else', async () => {
    const relayed = relayedConnections(new PassThrough().resume(), () => {});
    relayed.write(Buffer.from('Welcome to a program that is not Node.\n'));
    expect(await relayed.port).toBeNull();
  });
});
