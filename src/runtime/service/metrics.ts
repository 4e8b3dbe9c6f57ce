import { AggregatorRegistry, Counter, collectDefaultMetrics, Histogram, Registry } from 'prom-client';
import type { Database } from '../../adapters/store/database.js';
import { type QueueStatus, queueStatus } from '../../adapters/store/queue-status.js';
import { type RunTotals, readRunTotals, readTotals, type Totals } from '../../adapters/store/totals.js';
import { OUTCOMES } from '../../core/events.js';
import { promptly } from './health.js';

const RUN_SECONDS = [10, 30, 60, 120, 300, 600, 1200, 1800, 3600, 7200];
const WEBHOOK_SECONDS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10];
/** Half of Prometheus's usual time limit. */
const PATIENCE_MS = 5000;

export const METRICS_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

export interface Metrics {
  noteWebhook(status: number, seconds: number): void;
  render(): Promise<string>;
}

/** Its observers cannot be stopped, so there is one for the whole process. */
let ofProcess: Registry | undefined;

/** Only webhooks and the process are measured here. The rest is read from the database, where every worker's work is. */
export function createMetrics(database: Database): Metrics {
  if (!ofProcess) {
    ofProcess = new Registry();
    collectDefaultMetrics({ register: ofProcess });
  }
  const live = Registry.merge([ofProcess]);
  const received = new Counter({
    name: 'patchpilot_webhooks_total',
    help: 'Webhooks that this process has answered.',
    labelNames: ['result'],
    registers: [live],
  });
  const latency = new Histogram({
    name: 'patchpilot_webhook_duration_seconds',
    help: "From a webhook's arrival to its answer.",
    buckets: WEBHOOK_SECONDS,
    registers: [live],
  });
  for (const result of ['accepted', 'refused', 'failed']) received.inc({ result }, 0);

  return {
    noteWebhook(status, seconds) {
      received.inc({ result: status < 400 ? 'accepted' : status < 500 ? 'refused' : 'failed' });
      latency.observe(seconds);
    },
    async render() {
      // Without the database its figures are left out: a zero would read as a counter's reset.
      const stored = await promptly(readStored(database), PATIENCE_MS);
      const up = family('gauge', 'database_up', 'Whether the database answered this scrape.', stored ? 1 : 0);
      return Registry.merge([AggregatorRegistry.aggregate([[up, ...(stored ?? [])]]), live]).metrics();
    },
  };
}

interface Sample {
  metricName?: string;
  labels: Record<string, string | number>;
  value: number;
}

/** A metric in prom-client's JSON form, the only one in which it takes a histogram that was counted elsewhere. */
function family(type: 'counter' | 'gauge' | 'histogram', name: string, help: string, samples: number | Sample[]) {
  const values = typeof samples === 'number' ? [{ labels: {}, value: samples }] : samples;
  return { name: `patchpilot_${name}`, help, type, values, aggregator: 'first' };
}

async function readStored(database: Database) {
  const [queue, totals, runs] = await Promise.all([
    queueStatus(database),
    readTotals(database),
    readRunTotals(database, RUN_SECONDS),
  ]);
  return [...ofQueue(queue), ...ofTotals(totals), ...ofRuns(runs)];
}

const ofQueue = (queue: QueueStatus) => [
  family('gauge', 'queue_waiting_jobs', 'Jobs that wait.', queue.waiting),
  family('gauge', 'queue_running_jobs', 'Jobs whose run is under way.', queue.running),
  family('gauge', 'queue_set_aside_jobs', 'Jobs that were given up, and are still kept.', queue.setAside),
  family('gauge', 'queue_oldest_waiting_seconds', 'The age of the oldest waiting job.', queue.oldestWaitingSeconds),
  family('gauge', 'queue_paused', 'Whether the queue is paused.', Number(queue.paused)),
  family('gauge', 'workers', 'Live processes that take runs.', queue.workers),
];

const ofTotals = (totals: Totals) => [
  family('counter', 'pull_requests_opened_total', 'Pull requests that the App opened.', totals.opened),
  family('counter', 'pull_requests_merged_total', 'Those that were merged.', totals.merged),
  family('counter', 'pull_requests_closed_unmerged_total', 'Those closed without a merge.', totals.closedUnmerged),
  family('counter', 'model_calls_total', 'Calls to the model, counted when their run ends.', totals.modelCalls),
  family('counter', 'model_tokens_total', 'Tokens of those calls.', [
    { labels: { direction: 'input' }, value: totals.inputTokens },
    { labels: { direction: 'output' }, value: totals.outputTokens },
  ]),
  family('counter', 'model_cost_dollars_total', 'US dollars, for the calls whose price is known.', totals.usd),
];

function ofRuns(known: RunTotals[]) {
  // A series that first appears at 1 shows no increase, so each starts at 0.
  const unseen = OUTCOMES.filter((outcome) => !known.some((it) => it.outcome === outcome));
  const runs = [...known, ...unseen.map((outcome): RunTotals => ({ outcome, count: 0, seconds: 0, within: [] }))];
  const durations = runs.flatMap(({ outcome, count, seconds, within }) => {
    const sample = (suffix: string, value: number, labels = {}): Sample => ({
      metricName: `patchpilot_run_duration_seconds_${suffix}`,
      labels: { outcome, ...labels },
      value,
    });
    return [
      ...RUN_SECONDS.map((le, index) => sample('bucket', within[index] ?? 0, { le })),
      sample('bucket', count, { le: '+Inf' }),
      sample('sum', seconds),
      sample('count', count),
    ];
  });
  const counts = runs.map(({ outcome, count }) => ({ labels: { outcome }, value: count }));
  return [
    family('counter', 'runs_total', 'Runs that have ended.', counts),
    family('histogram', 'run_duration_seconds', "From a run's first event to its last.", durations),
  ];
}
