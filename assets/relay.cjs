// Listens on a sandbox's loopback, and carries each connection to the worker as an HTTP/2 stream over stdin and stdout.
// It runs on whatever Node the job's image has. One that is too old fails before it announces its port.
const http2 = require('node:http2');
const net = require('node:net');
const { Duplex } = require('node:stream');

const MB = 1024 * 1024;

const stdio = new Duplex({
  read: () => process.stdin.resume(),
  write: (chunk, _encoding, done) => process.stdout.write(chunk, done),
});
process.stdin.on('data', (chunk) => stdio.push(chunk) || process.stdin.pause()).on('end', () => process.exit());

// With the default windows of 64 kB, every download would wait on round trips through the engine.
const session = http2.connect('http://worker', {
  createConnection: () => stdio,
  settings: { initialWindowSize: MB },
  maxSessionMemory: 512,
});
session.setLocalWindowSize(32 * MB);
session.on('close', () => process.exit());

const server = net.createServer({ allowHalfOpen: true }, (socket) => {
  const stream = session.request({ ':method': 'POST' });
  socket.setNoDelay().pipe(stream).pipe(socket);
  socket.on('error', () => stream.destroy());
  stream.on('error', () => {}).on('close', () => socket.end(() => socket.destroy()).resume());
});
server.maxConnections = 1024;
server.listen(0, '127.0.0.1', () => session.request({ port: server.address().port }).resume());
