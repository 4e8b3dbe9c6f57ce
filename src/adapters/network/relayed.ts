import { createServer } from 'node:http2';
import { Duplex, type Writable } from 'node:stream';
import type { Passage } from './passage.js';

const MB = 1024 * 1024;
/** Flow control keeps an honest relay far below this. */
const MAX_UNREAD_BYTES = 16 * MB;
const MAX_STREAMS = 256;

export interface Relayed {
  /** Takes what the relay prints. It never pushes back: both ends could then wait on each other's writes. */
  write(chunk: Buffer): void;
  /** Where the relay listens; `null` if it ends without saying. */
  port: Promise<number | null>;
  close(): void;
}

/** The worker's end of `assets/relay.cjs`. The relay runs on a program of the job's image, so it is not trusted. */
export function relayedConnections(input: Writable, accept: Passage['accept']): Relayed {
  const link = new Duplex({ read() {}, write: (chunk, _encoding, done) => input.write(chunk, done) });
  const close = () => void link.destroy();
  link.on('error', close);
  input.on('error', close);

  const server = createServer({
    settings: { maxConcurrentStreams: MAX_STREAMS, initialWindowSize: MB / 4 },
    maxSessionMemory: 128,
  });
  const port = new Promise<number | null>((resolve) => {
    link.on('close', () => resolve(null));
    server.on('session', (session) => session.on('close', close).setLocalWindowSize(4 * MB));
    server.on('stream', (stream, headers) => {
      stream.on('error', () => {});
      if (stream.closed || stream.destroyed) return;
      const announced = Number(headers.port);
      stream.respond({}, { endStream: announced > 0 });
      if (announced > 0) resolve(announced);
      else accept(stream);
    });
  });
  server.emit('connection', link);

  return {
    write: (chunk) => (link.readableLength > MAX_UNREAD_BYTES ? close() : void link.push(chunk)),
    port,
    close,
  };
}
