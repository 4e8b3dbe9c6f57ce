import { once } from 'node:events';
import { type IncomingMessage, request } from 'node:http';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { messageOf, PatchPilotError } from '../core/errors.js';
import type { Operations } from '../runtime/service/operations.js';

const failureSchema = z.object({ error: z.object({ message: z.string(), remedy: z.string() }) });

/** The operations of the server at `url`. Not by `fetch`, which gives up on an answer that takes five minutes. */
export function operationsThrough(url: string, token: string | null, signal: AbortSignal): Operations {
  async function call<T>(route: string, read: (response: IncomingMessage) => Promise<T>, body?: Readable): Promise<T> {
    const [method, path] = route.split(' ');
    try {
      const headers = token ? { authorization: `Bearer ${token}` } : {};
      const sent = request(`${url}${path}`, { method, headers, signal, agent: false });
      // A failure to send shows in the wait for the answer, and a refusal may come before all is sent.
      if (body) pipeline(body, sent).catch(() => {});
      else sent.end();
      const [response] = (await once(sent, 'response')) as [IncomingMessage];
      if (response.statusCode !== 200) throw await refusalIn(response);
      return await read(response);
    } catch (cause) {
      if (cause instanceof PatchPilotError) throw cause;
      throw new PatchPilotError(
        'store_failed',
        `A running server holds the database, and the request to it at ${url} failed: ${messageOf(cause)}`,
        'Run this command on the machine, or in the container, of that server; or stop the server first.',
        { cause },
      );
    }
  }

  const asJson = async (response: IncomingMessage) => JSON.parse(await text(response));
  return {
    status: () => call('GET /api/queue', asJson),
    setPaused: (isPaused) => call(`POST /api/queue/${isPaused ? 'pause' : 'resume'}`, asJson),
    backup: (destination) => call('GET /api/backup', (response) => pipeline(response, destination)),
    restore: (bytes) => call('POST /api/restore', asJson, bytes),
  };
}

async function refusalIn(response: IncomingMessage): Promise<Error> {
  const body = await text(response);
  if (response.statusCode === 401) {
    return new PatchPilotError(
      'config_invalid',
      'The running server did not accept the token.',
      'Give this command the same PATCHPILOT_WEB_TOKEN as the server.',
    );
  }
  if (response.headers['content-type'] !== 'application/json') return new Error(body.trim());
  const { message, remedy } = failureSchema.parse(JSON.parse(body)).error;
  return new PatchPilotError('store_failed', message, remedy);
}
