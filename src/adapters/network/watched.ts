import { Duplex } from 'node:stream';

/** The same connection, cut once it has carried nothing for `idleMs`. Its errors only close it. */
export function watched(connection: Duplex, idleMs: number): Duplex {
  const timer = setTimeout(() => outer.destroy(), idleMs).unref();
  const outer = new Duplex({
    read: () => connection.resume(),
    write(chunk, _encoding, done) {
      timer.refresh();
      connection.write(chunk, done);
    },
    final: (done) => connection.end(done),
    destroy(_error, done) {
      clearTimeout(timer);
      connection.destroy();
      done(null);
    },
  });
  connection.on('data', (chunk) => {
    timer.refresh();
    if (!outer.push(chunk)) connection.pause();
  });
  connection.on('end', () => outer.push(null));
  connection.on('error', () => outer.destroy()).on('close', () => outer.destroy());
  return outer.on('error', () => {});
}
