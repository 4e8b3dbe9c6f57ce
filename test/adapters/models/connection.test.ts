import { getEventListeners, once } from 'node:events';
import { createServer, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, it } from '@jest/globals';
import { REAL_CLOCK } from '../../../src/adapters/models/model.js';
import { ModelUnavailable } from '../../../src/core/ports/model.js';
import { clock, modelOf, requestOf, SPEAKERS } from './conversation.js';
import {
  anthropicEvents,
  chatChunks,
  dataStream,
  eventStream,
  outputText,
  responsesEvents,
  responsesReply,
  textBlock,
  textDeltas,
} from './replies.js';

const HELLO: Record<string, string> = {
  openai: eventStream(responsesEvents(responsesReply([outputText('Hello.')]))),
  anthropic: eventStream(anthropicEvents([textBlock('Hello.')], 'end_turn')),
  compatible: dataStream([...chatChunks(textDeltas('Hello.')), '[DONE]']),
};
const PINGS: Record<string, string> = {
  openai: `: ping\n\n${eventStream([{ type: 'keepalive' }, { type: 'response.in_progress' }])}`,
  anthropic: `: ping\n\n${eventStream([{ type: 'ping' }])}`,
  compatible: `: ping\n\ndata:\n\n${dataStream(chatChunks([{ content: '' }]))}`,
};
const firstHalf = (name: string) => `${HELLO[name]?.split('\n\n').slice(0, 2).join('\n\n')}\n\n`;

const servers: Server[] = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** Calls a model over a real socket, whose other end `respond` holds. */
async function callServer(
  name: string,
  respond: (response: ServerResponse, tries: number) => unknown,
  signal = new AbortController().signal,
  settings: Parameters<typeof modelOf>[1] = {},
) {
  let tries = 0;
  const server = createServer((request, response) => request.resume().on('end', () => respond(response, ++tries)));
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const model = await modelOf(name, {
    baseUrl: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    ...settings,
  });
  return model.complete(requestOf(), signal);
}

describe.each(SPEAKERS)('the connection to %s', (name) => {
  it('may carry only whitespace until the reply is ready', async () => {
    const reply = await callServer(name, async (response) => {
      response.writeHead(200).flushHeaders();
      for (const pause of [20, 20, 20]) response.write(await sleep(pause, ' \n'));
      response.end(HELLO[name]);
    });
    expect(reply.text).toBe('Hello.');
  });

  it('is made again when it breaks in the middle of a reply', async () => {
    const reply = await callServer(name, (response, tries) =>
      tries > 1 ? response.end(HELLO[name]) : response.write(HELLO[name]?.slice(0, 50), () => response.destroy()),
    );
    expect(reply.text).toBe('Hello.');
  });

  it('is made again when it is closed between two pieces of a reply', async () => {
    const reply = await callServer(name, (response, tries) => response.end(tries > 1 ? HELLO[name] : firstHalf(name)));
    expect(reply.text).toBe('Hello.');
  });

  it.each<[string, (response: ServerResponse) => unknown]>([
    ['no headers', () => {}],
    ['half a reply, then silence', (response) => response.write(firstHalf(name))],
    [
      'only pings',
      (response) => {
        const pings = setInterval(() => response.write(PINGS[name]), 10);
        response.on('close', () => clearInterval(pings));
      },
    ],
  ])('is closed at the deadline, four times at most, if the server sends %s', async (_, begin) => {
    const closings: Promise<unknown>[] = [];
    const respond = (response: ServerResponse) => {
      closings.push(once(response, 'close'));
      begin(response);
    };
    clock.startAfresh();
    const error = await callServer(name, respond, undefined, { silenceMs: 80 }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(ModelUnavailable);
    expect(`${error.message} ${error.remedy}`).toMatch(/stalled.*PATCHPILOT_MODEL_TIMEOUT/);
    expect(clock.sleeps).toEqual([500, 1000, 2000]);
    await Promise.all(closings);
  });

  it.each<[string, (response: ServerResponse) => unknown]>([
    ['before the headers', () => {}],
    ['before the body', (response) => response.write(' ')],
    ['during the body', (response) => response.write(firstHalf(name))],
    ['while waiting to retry', (response) => response.writeHead(429, { 'retry-after': '60' }).end()],
  ])(
    'is closed by an abort %s, whose reason is thrown',
    async (_, begin) => {
      const controller = new AbortController();
      const reason = new Error('Cancelled.');
      const closings: Promise<unknown>[] = [];
      const respond = (response: ServerResponse) => {
        closings.push(once(response, 'close'));
        begin(response);
        setTimeout(() => controller.abort(reason), 50);
      };
      await expect(callServer(name, respond, controller.signal, { timer: REAL_CLOCK })).rejects.toBe(reason);
      expect(await Promise.all(closings)).toHaveLength(1);
    },
    30_000,
  );

  it("leaves no listener on the run's signal", async () => {
    const { signal } = new AbortController();
    await callServer(name, (response) => response.end(HELLO[name]), signal);
    expect(getEventListeners(signal, 'abort')).toEqual([]);
  });
});

it('reports a server that never answers as unreachable, without its address', async () => {
  const calls = SPEAKERS.map((name) => callServer(name, (response) => response.destroy()).catch((error) => error));
  for (const error of await Promise.all(calls)) {
    expect(error).toMatchObject({ code: 'model_failed', message: expect.stringContaining('could not be reached') });
    expect(error.remedy).toContain('PATCHPILOT_BASE_URL');
    expect(error.message).not.toContain('127.0.0.1');
  }
});
