import { renderDiff } from '../../core/diff.js';
import { runViewSchema } from '../contract/run-view.js';
import {
  logOutputSchema,
  logPageSchema,
  logQuerySchema,
  runPageSchema,
  runQuerySchema,
  statsQuerySchema,
  statsSchema,
  streamQuerySchema,
} from '../contract/runs.js';
import { headersFor, Refusal } from '../http.js';
import { dailyStats, daysUpTo, pageOfRuns } from '../view/list.js';
import { logOutput, logPage } from '../view/log.js';
import { patchOf, runView } from '../view/run-view.js';
import { notPossible, openRun, runsOf } from './open-run.js';
import { type Exchange, jsonRoute, type Route } from './route.js';
import { streamRun } from './stream.js';

const reading = { method: 'GET', access: 'users' } as const;

export const RUN_ROUTES: readonly Route[] = [
  jsonRoute({
    ...reading,
    path: '/api/runs',
    summary: 'List runs',
    query: runQuerySchema,
    reply: runPageSchema,
    answer: (exchange) => pageOfRuns(runsOf(exchange), exchange.query),
  }),
  jsonRoute({
    ...reading,
    path: '/api/stats',
    summary: 'Outcomes, merges and cost by day',
    query: statsQuerySchema,
    reply: statsSchema,
    async answer(exchange) {
      const dates = daysUpTo(Date.now(), exchange.query.days);
      const { days, repositories } = await runsOf(exchange).tally(dates[0] ?? '', exchange.query.repository);
      return { days: dailyStats(dates, days), repositories };
    },
  }),
  jsonRoute({
    ...reading,
    path: '/api/runs/{id}',
    summary: 'One run',
    reply: runViewSchema,
    answer: async (exchange) => runView(await openRun(exchange)),
  }),
  jsonRoute({
    ...reading,
    path: '/api/runs/{id}/log',
    summary: 'What a run did, a line for each event',
    query: logQuerySchema,
    reply: logPageSchema,
    answer: async (exchange) => logPage((await openRun(exchange)).events, exchange.query),
  }),
  jsonRoute({
    ...reading,
    path: '/api/runs/{id}/log/{seq}',
    summary: 'The output behind one of those lines',
    reply: logOutputSchema,
    async answer(exchange) {
      const event = (await openRun(exchange)).events.find(({ seq }) => String(seq) === exchange.params.seq);
      if (event) return logOutput(event);
      throw new Refusal(404, "The run's log has no such entry.", 'Take a `seq` from the log.');
    },
  }),
  {
    ...reading,
    path: '/api/runs/{id}/events',
    summary:
      'Follow a run. `entry` holds a LogEntry, with its seq as the id; `status` and `end` hold { status }. ' +
      'The header Last-Event-ID takes the place of `after`.',
    query: streamQuerySchema,
    reply: 'text/event-stream',
    answer: streamRun,
  },
  {
    ...reading,
    path: '/api/runs/{id}/patch',
    summary: "The run's patch, for `git apply`. The file's name says so if nothing verified it.",
    reply: 'text/x-diff',
    async answer(exchange) {
      const run = await openRun(exchange);
      const patch = patchOf(run);
      if (!patch) throw notPossible('patch', run);
      const name = run.summary.status === 'unverified' ? '-unverified.patch' : '.patch';
      download(exchange, 'text/x-diff', name, renderDiff(patch));
    },
  },
  {
    ...reading,
    path: '/api/runs/{id}/export',
    summary: "A zip of the run's code, diffs, results, citations and receipt",
    reply: 'application/zip',
    async answer(exchange) {
      const run = await openRun(exchange);
      if (!run.state?.ending) throw notPossible('export', run);
      const { exportRun } = await import('../../report/export.js');
      download(exchange, 'application/zip', '.zip', exportRun({ ...run.state, ending: run.state.ending }));
    },
  },
];

function download({ response, params }: Exchange, type: string, ending: string, bytes: Buffer): void {
  const disposition = `attachment; filename="patchpilot-${params.id}${ending}"`;
  response.writeHead(200, { ...headersFor(type), 'content-disposition': disposition }).end(bytes);
}
