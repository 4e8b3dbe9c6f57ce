import { expect, it } from '@jest/globals';
import { trace } from '@opentelemetry/api';
import { createLogger } from '../../../src/runtime/logger.js';
import { startSpanExport } from '../../../src/runtime/service/span-export.js';
import type { Environment } from '../../../src/runtime/settings/environment.js';
import { whenTestEnds } from '../../support/cleanup.js';
import { startCollector } from '../../support/collector.js';

const NOWHERE = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:1' };
const start = (env: Environment) =>
  startSpanExport(
    env,
    createLogger('silent', (text) => text, { write() {} }),
  );

it.each<Environment>([
  {},
  { ...NOWHERE, OTEL_SDK_DISABLED: 'True' },
  { ...NOWHERE, OTEL_TRACES_EXPORTER: 'none' },
  { ...NOWHERE, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' },
])('is off with %j', async (env) => {
  expect(await start(env)).toBeNull();
});

it('names an endpoint that is no address', async () => {
  await expect(start({ OTEL_EXPORTER_OTLP_ENDPOINT: 'collector:4318' })).rejects.toThrow('OTEL_EXPORTER_OTLP_ENDPOINT');
});

it("sends what is left at the stop, as the standard settings say, and nothing of a library's", async () => {
  const collector = await startCollector();
  whenTestEnds(collector.stop);
  const spans = await start({
    ...NOWHERE,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${collector.url}/exactly/here`,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a%20b',
    OTEL_SERVICE_NAME: 'fixer-of-bugs',
  });
  spans?.tracer.startSpan('our span').end();
  trace.getTracer('a library').startSpan('a prompt').end();

  await spans?.stop();

  expect(collector.requests).toMatchObject([
    {
      path: '/exactly/here',
      headers: { 'content-type': 'application/x-protobuf', 'x-team': 'a b' },
      body: expect.stringMatching(/fixer-of-bugs.*our span/s),
    },
  ]);
  expect(collector.requests[0]?.body).not.toContain('a prompt');
});
