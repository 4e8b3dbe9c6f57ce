import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';
import { describe, expect, it } from '@jest/globals';
import { machineProxy } from './machine-proxy.js';

describe("the proxy to this machine's registries", () => {
  it.each([[null], [['other.invalid']]])('refuses any other host, given the list %j', async (hosts) => {
    const passage = await machineProxy({ PATCHPILOT_INSTALL_HOSTS: 'other.invalid' }).open(hosts);
    const server = createServer(passage.accept);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const client = connect((server.address() as AddressInfo).port, '127.0.0.1');
    client.write('CONNECT other.invalid:443 HTTP/1.1\r\n\r\n');
    const answer = await text(client);
    passage.close();
    server.close();
    expect(answer).toContain('not in PATCHPILOT_INSTALL_HOSTS');
  });
});
