import { afterAll, afterEach, beforeAll } from '@jest/globals';
import nock from 'nock';
import { clock, ORIGIN } from './conversation.js';

export function useNock(): void {
  beforeAll(() => nock.disableNetConnect());
  afterEach(() => nock.cleanAll());
  afterAll(() => nock.restore());
}

export interface Served {
  status?: number;
  body: string | object;
  headers?: Record<string, string>;
}

interface Sent {
  path: string;
  headers: Record<string, string>;
  body: Record<string, unknown> & { messages: unknown[]; input: unknown[] };
}

/** Serves these in turn, and the last one ever after. The list that it returns fills with the requests. */
export function serve(...replies: [Served, ...Served[]]): Sent[] {
  const sent: Sent[] = [];
  nock.cleanAll();
  clock.startAfresh();
  nock(ORIGIN)
    .persist()
    .post(() => true)
    .reply(function (path, requestBody) {
      const { status = 200, body, headers } = replies[Math.min(sent.length, replies.length - 1)] ?? replies[0];
      sent.push({ path, headers: this.req.headers, body: requestBody as Sent['body'] });
      return [status, body, { 'retry-after': '0', ...headers }];
    });
  return sent;
}
