import { createRequire } from 'node:module';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';

type Connect = (...args: unknown[]) => unknown;
const { guard }: { guard(connect: Connect): Connect } = createRequire(import.meta.url)('./loopback-only.cjs');

/** Neither the socket nor its `connect` is real, so nothing is dialled even if the guard is broken. */
async function attempt(args: unknown[]) {
  const passedOn: unknown[][] = [];
  const errors: string[] = [];
  const socket = { destroy: ({ message }: Error) => errors.push(message) };
  guard((...given) => passedOn.push(given)).apply(socket, args);
  await nextTurn();
  return { passedOn, errors };
}

describe('the loopback guard', () => {
  it.each<[unknown[]]>([
    [[{ host: '127.0.0.1', port: 80 }]],
    [[{ host: '::1', port: 80 }]],
    [[{ port: 80 }]],
    [[{ path: '/some.sock' }]],
    [[[{ host: 'localhost', port: 80 }, null]]],
    [[80, '127.8.9.10']],
    [[80]],
  ])('passes on connect(...%j)', async (args) => {
    expect(await attempt(args)).toEqual({ passedOn: [args], errors: [] });
  });

  it.each<[unknown[]]>([
    [[{ host: 'api.example.invalid', port: 443 }]],
    [[{ host: 'api.example.invalid', port: 443, path: null }]],
    [[[{ host: 'api.example.invalid', port: 443 }, null]]],
    [[443, '192.0.2.1']],
    [[443, '2001:db8::1']],
    [[443, '127.0.0.1.example.invalid']],
    [[443, 'localhost.example.invalid']],
  ])('fails the socket of connect(...%j)', async (args) => {
    expect(await attempt(args)).toEqual({ passedOn: [], errors: [expect.stringContaining('only loopback')] });
  });
});
