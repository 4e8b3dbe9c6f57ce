import type { Tracer } from '@opentelemetry/api';
import type { SpanExporter } from '@opentelemetry/sdk-trace';
import type { Logger } from 'pino';
import { messageOf, PatchPilotError } from '../../core/errors.js';
import type { Environment } from '../settings/environment.js';

/** A collector that is down may delay a stop by this much. */
const EXPORT_TIMEOUT_MS = 5000;

const EXPORTERS = {
  'http/protobuf': () => import('@opentelemetry/exporter-trace-otlp-proto'),
  'http/json': () => import('@opentelemetry/exporter-trace-otlp-http'),
};

export interface SpanExport {
  tracer: Tracer;
  /** Sends the spans that are left. */
  stop(): Promise<void>;
}

/**
 * `null`, with no SDK loaded, unless OpenTelemetry's own settings name a collector. The provider is never made the
 * global one, through which the model SDKs would add spans of their own that can hold prompts.
 */
export async function startSpanExport(env: Environment, log: Logger): Promise<SpanExport | null> {
  const isOff = env.OTEL_SDK_DISABLED?.toLowerCase() === 'true' || env.OTEL_TRACES_EXPORTER?.toLowerCase() === 'none';
  const url = isOff ? undefined : collectorUrl(env);
  if (!url) return null;
  const protocol = (env.OTEL_EXPORTER_OTLP_TRACES_PROTOCOL ?? env.OTEL_EXPORTER_OTLP_PROTOCOL)?.toLowerCase();
  if (protocol && !(protocol === 'http/protobuf' || protocol === 'http/json')) {
    log.warn(`No spans are sent over "${protocol}". Set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf or http/json.`);
    return null;
  }
  const [{ OTLPTraceExporter }, { BatchSpanProcessor, TracerProvider }, { resourceFromAttributes }, core] =
    await Promise.all([
      EXPORTERS[protocol === 'http/json' ? protocol : 'http/protobuf'](),
      import('@opentelemetry/sdk-trace'),
      import('@opentelemetry/resources'),
      import('@opentelemetry/core'),
    ]);
  // The SDK reads only the process's environment, and these may come from `.env`.
  const pairs = (name: string) => core.parseKeyPairsIntoRecord(env[name]);
  const headers = { ...pairs('OTEL_EXPORTER_OTLP_HEADERS'), ...pairs('OTEL_EXPORTER_OTLP_TRACES_HEADERS') };
  const exporter = reportingFailures(new OTLPTraceExporter({ url, headers, timeoutMillis: EXPORT_TIMEOUT_MS }), log);
  const provider = new TracerProvider({
    resource: resourceFromAttributes({
      'service.name': 'patchpilot',
      ...pairs('OTEL_RESOURCE_ATTRIBUTES'),
      ...(env.OTEL_SERVICE_NAME && { 'service.name': env.OTEL_SERVICE_NAME }),
    }),
    spanProcessors: [new BatchSpanProcessor({ exporter })],
  });
  // A failure is in the log by then, and must not spoil the stop.
  return { tracer: provider.getTracer('patchpilot'), stop: () => provider.shutdown().catch(() => {}) };
}

function collectorUrl(env: Environment): string | undefined {
  const { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: exact, OTEL_EXPORTER_OTLP_ENDPOINT: base } = env;
  const url = exact ?? (base && `${base.replace(/\/+$/, '')}/v1/traces`);
  if (!url || (/^https?:\/\//i.test(url) && URL.canParse(url))) return url;
  throw new PatchPilotError(
    'config_invalid',
    `OTEL_EXPORTER_OTLP_${exact ? 'TRACES_' : ''}ENDPOINT is not an HTTP address.`,
    `Set it like http://HOST:4318${exact ? '/v1/traces' : ''}.`,
  );
}

function reportingFailures(exporter: SpanExporter, log: Logger): SpanExporter {
  return {
    export: (spans, done) =>
      exporter.export(spans, (result) => {
        if (result.error) log.warn({ reason: messageOf(result.error) }, 'The collector did not take some spans.');
        done(result);
      }),
    shutdown: () => exporter.shutdown(),
  };
}
