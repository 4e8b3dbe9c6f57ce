import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, it } from '@jest/globals';
import fc from 'fast-check';
import { ask, heardUntilClosed, listening, PUBLIC, passageFor, website } from './bench.js';

describe('the install proxy', () => {
  it('forwards plain requests to the address that it checked, and records the host', async () => {
    const site = await website((incoming, response) => incoming.pipe(response));
    const answers = [[PUBLIC], ['10.0.0.1']];
    const proxy = await passageFor({ to: site.port, resolve: () => answers.shift() ?? [] });

    const headers = { host: 'other.test', 'proxy-authorization': 'x', accept: 'text/plain' };
    const answer = await proxy.fetch('http://a.test/p?q=1', { method: 'POST', headers, body: 'sent' });
    await proxy.tunnel('a.test:443');

    expect(answer).toMatchObject({ status: 200, body: 'sent' });
    expect(site.requests[0]).toMatchObject({ url: '/p?q=1', headers: { host: 'a.test', accept: 'text/plain' } });
    expect(site.requests[0]?.headers).not.toHaveProperty('proxy-authorization');
    expect(proxy.dialled).toEqual([`${PUBLIC}:80`, `${PUBLIC}:443`]);
    expect(proxy.close()).toEqual({ reached: ['a.test'], refused: [] });
  });

  it('delivers all of a tunnel, even after the client has finished sending', async () => {
    const long = 'x'.repeat(4_000_000);
    const server = createServer({ allowHalfOpen: true }, (socket) => socket.resume().on('end', () => socket.end(long)));
    const proxy = await passageFor({ to: await listening(server), hosts: ['a.test:8443'] });
    const { socket } = await proxy.tunnel('a.test:8443');
    expect((await heardUntilClosed(socket.end('ask'))).length).toBe(long.length);
    expect(proxy.close().reached).toEqual(['a.test:8443']);
  });

  it('refuses with a status that is not retried, and names each host with its reason', async () => {
    const resolve = (name: string) => (name === 'inside.test' ? ['10.0.0.1'] : []);
    const proxy = await passageFor({ to: (await website()).port, resolve });

    expect(await proxy.fetch('http://inside.test/')).toMatchObject({
      status: 403,
      body: expect.stringContaining('PATCHPILOT_PRIVATE_HOSTS'),
    });
    expect((await proxy.tunnel('unknown.test:443')).status).toBe(403);
    expect(proxy.dialled).toEqual([]);
    expect(proxy.close().refused).toEqual([
      { host: 'inside.test', reason: expect.stringContaining('private address') },
      { host: 'unknown.test', reason: 'its name could not be resolved' },
    ]);
  });

  it('tries each family of addresses, and names a host that is down unless it comes back', async () => {
    const site = await website();
    await once(site.server.close(), 'close');
    const proxy = await passageFor({ to: site.port, resolve: () => ['2001:db8::1', PUBLIC] });

    expect((await proxy.tunnel('down.test:443')).status).toBe(502);
    expect(proxy.dialled).toEqual([`${PUBLIC}:443`, '2001:db8::1:443']);
    expect((await proxy.fetch('http://back.test/')).status).toBe(502);
    await once(site.server.listen(site.port, '127.0.0.1'), 'listening');
    await proxy.fetch('http://back.test/');
    expect(proxy.close()).toEqual({
      reached: ['back.test'],
      refused: [{ host: 'down.test', reason: 'the connection failed with ECONNREFUSED' }],
    });
  });

  it('cuts both ends of every connection when it closes, and takes no more', async () => {
    const site = await website();
    const proxy = await passageFor({ to: site.port });
    const [[remote], { socket }] = await Promise.all([once(site.server, 'connection'), proxy.tunnel('a.test:443')]);
    proxy.close();
    await Promise.all([heardUntilClosed(socket), heardUntilClosed(remote)]);
    await expect(proxy.fetch('http://a.test/')).rejects.toMatchObject({ code: 'ECONNRESET' });
  });

  it('hangs up on a connection that carries nothing', async () => {
    const proxy = await passageFor({ to: (await website()).port, idleMs: 20 });
    expect(await heardUntilClosed(connect(proxy.port, '127.0.0.1'))).toBe('');
  });

  it('takes only so many connections at once', async () => {
    const proxy = await passageFor({ to: (await website()).port });
    for (let index = 0; index < 256; index++) await once(connect(proxy.port, '127.0.0.1').resume(), 'connect');
    await expect(proxy.fetch('http://a.test/')).rejects.toMatchObject({ code: 'ECONNRESET' });
  });

  it.each([
    ['a path with no host', 'GET / HTTP/1.1\r\n\r\n', '400'],
    ['another scheme', 'GET ftp://a.test/ HTTP/1.1\r\n\r\n', '400'],
    ['a tunnel with no port', 'CONNECT a.test HTTP/1.1\r\n\r\n', '400'],
    ['a tunnel to a pattern', 'CONNECT *.test:443 HTTP/1.1\r\n\r\n', '400'],
    ['a port out of range', 'CONNECT a.test:65616 HTTP/1.1\r\n\r\n', '400'],
    ['a huge header', `GET http://a.test/ HTTP/1.1\r\nx: ${'y'.repeat(40_000)}\r\n\r\n`, '431'],
    ['what is not HTTP', '\x16\x03\x01\x02', '400'],
  ])('turns away %s', async (_, sent, status) => {
    const proxy = await passageFor({ to: (await website()).port });
    const socket = connect(proxy.port, '127.0.0.1');
    socket.write(sent);
    expect(await heardUntilClosed(socket)).toMatch(`HTTP/1.1 ${status}`);
    expect(proxy.dialled).toEqual([]);
  });

  it.each(['', 'nonsense', 'HTTP/1.1 099 Odd\r\n\r\n', 'HTTP/1.1 101 Go\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n'])(
    'answers with an error where a server says %j',
    async (said) => {
      const server = createServer((socket) => socket.on('error', () => {}).once('data', () => socket.end(said)));
      const proxy = await passageFor({ to: await listening(server) });
      expect((await proxy.fetch('http://a.test/')).status).toBeGreaterThanOrEqual(400);
    },
  );

  it('goes on working after any jumble of requests and hang-ups', async () => {
    const env = { PATCHPILOT_REGISTRY_TOKENS: 'https://s.test=token,http://p.test=token' };
    const proxy = await passageFor({ to: (await website()).port, env });
    const piece = fc.constantFrom(
      ...['a.test:443', 's.test:443', 'p.test:80', 'a.test:1'].map((to) => `CONNECT ${to} HTTP/1.1\r\n\r\n`),
      ...['http://a.test/', 'http://a.test:1/', '/', '*'].map((path) => `GET ${path} HTTP/1.1\r\n\r\n`),
      'POST http://a.test/ HTTP/1.1\r\nExpect: 100-continue\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nab',
      'GET http://a.test/ HTTP/1.1\r\nConnection: upgrade\r\nUpgrade: x\r\n\r\n',
      '\x16\x03\x01\x00\x01\x00',
    );
    const session = fc.asyncProperty(fc.array(piece, { maxLength: 4 }), fc.boolean(), async (pieces, isAbrupt) => {
      const socket = connect(proxy.port, '127.0.0.1').setNoDelay();
      const closed = heardUntilClosed(socket);
      await once(socket, 'connect');
      for (const sent of pieces) await new Promise((resolve) => socket.write(sent, () => setImmediate(resolve)));
      if (isAbrupt && !socket.destroyed) socket.resetAndDestroy();
      else socket.destroy();
      await closed;
    });
    await fc.assert(session, { seed: 1, numRuns: 150 });
    expect((await proxy.fetch('http://a.test/')).body).toBe('hello');
  });
});

describe("the operator's upstream proxy", () => {
  const LOGIN = `Basic ${Buffer.from('me:p@ss').toString('base64')}`;
  const ADDRESS = 'http://me:p%40ss@10.9.9.9:3128';

  async function behind(status: number, more = {}) {
    const upstream = await website((_, response) => response.writeHead(status).end('plain'));
    upstream.server.on('connect', (incoming, socket) => {
      upstream.requests.push(incoming);
      socket.write(`HTTP/1.1 ${status} Said\r\n\r\n`);
      socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\n\r\ntunnelled'));
    });
    const env = { https_proxy: ADDRESS, HTTP_PROXY: ADDRESS, ...more };
    return { upstream, proxy: await passageFor({ to: upstream.port, env }) };
  }

  it('is asked by name, with a password that no sandbox sees', async () => {
    const { upstream, proxy } = await behind(200);
    const { socket } = await proxy.tunnel('a.test:443');
    expect((await ask({ createConnection: () => socket })).body).toBe('tunnelled');
    expect((await proxy.fetch('http://a.test/p')).body).toBe('plain');

    expect(upstream.requests.map(({ url, headers }) => [url, headers['proxy-authorization']])).toEqual([
      ['a.test:443', LOGIN],
      ['http://a.test/p', LOGIN],
    ]);
    expect(JSON.stringify(proxy.clientSettings({ port: 1, folder: '/p' }).env)).not.toMatch(/10\.9|p%40ss/);
  });

  it('is passed by for the hosts in NO_PROXY and their subdomains', async () => {
    const { proxy } = await behind(200, { NO_PROXY: '<local>, .a.test' });
    for (const host of ['a.test', 'b.a.test', 'nota.test']) await proxy.tunnel(`${host}:443`);
    expect(proxy.dialled).toEqual([`${PUBLIC}:443`, `${PUBLIC}:443`, '10.9.9.9:3128']);
  });

  it('is named when it refuses', async () => {
    const { proxy } = await behind(407);
    expect([(await proxy.tunnel('a.test:443')).status, (await proxy.fetch('http://b.test/')).status]).toEqual([
      403, 403,
    ]);
    const reason = expect.stringMatching(/upstream proxy.*407/);
    expect(proxy.close()).toEqual({ reached: [], refused: ['a.test', 'b.test'].map((host) => ({ host, reason })) });
  });
});
