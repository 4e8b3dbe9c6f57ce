// Refuses every TCP connection that would leave this machine. SDKs default to real hosts, so one forgotten
// base URL would otherwise be a real request. Loaded by the tests, the demo and the Node processes that they start.
const net = require('node:net');

const LOOPBACK = /^(localhost|127(\.\d{1,3}){3}|::1)$/;
const UNGUARDED = Symbol.for('patchpilot.unguarded-connect');
const PROXY_VARIABLES = ['no_proxy', 'NO_PROXY', 'http_proxy', 'https_proxy'];

function hostOf(args) {
  // net.connect() hands its arguments over already normalised, as one array.
  const [first, second] = Array.isArray(args[0]) ? args[0] : args;
  if (typeof first === 'object') return first.path ? 'localhost' : (first.host ?? 'localhost');
  return typeof second === 'string' ? second : 'localhost';
}

/** Wraps a `Socket.prototype.connect`, so that it is never called for another host. */
function guard(connect) {
  return function guardedConnect(...args) {
    const host = hostOf(args);
    if (LOOPBACK.test(host)) return connect.apply(this, args);
    process.nextTick(() => this.destroy(new Error(`Refused to connect to ${host}: only loopback is allowed here.`)));
    return this;
  };
}

if (!net.Socket.prototype[UNGUARDED]) {
  net.Socket.prototype[UNGUARDED] = net.Socket.prototype.connect;
  net.Socket.prototype.connect = guard(net.Socket.prototype.connect);
}

/** Only for `machine-proxy.ts`, whose proxy allows nothing but this machine's registries. */
function dialUnguarded(host, port) {
  return new net.Socket()[UNGUARDED]({ host, port });
}

process.env.PATCHPILOT_TEST_MACHINE_PROXIES ??= JSON.stringify(PROXY_VARIABLES.map((name) => process.env[name] ?? ''));

/** The environment, with the machine's own proxy settings in place of those below. */
function machineEnvironment() {
  const values = JSON.parse(process.env.PATCHPILOT_TEST_MACHINE_PROXIES);
  const own = PROXY_VARIABLES.map((name, index) => [name, values[index] || undefined]);
  return { ...process.env, ...Object.fromEntries(own) };
}

// git does not use Node's sockets. It is given a proxy that does not exist, for all hosts but these.
process.env.no_proxy = process.env.NO_PROXY = '127.0.0.1,localhost,::1';
process.env.http_proxy = process.env.https_proxy = 'http://127.0.0.1:1';

module.exports = { guard, dialUnguarded, machineEnvironment };
