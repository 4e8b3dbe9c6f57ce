import { type NewRun, newRunSchema, retrySchema, runIdSchema } from '../contract/requests.js';
import { Refusal, readBody, replyJson } from '../http.js';
import { notPossible, openRun } from './open-run.js';
import { type Exchange, jsonRoute, type Route } from './route.js';

const MAX_TRACE_BYTES = 64 * 2 ** 20;

const acting = { method: 'POST', access: 'users', status: 202, reply: runIdSchema } as const;

const switching = (action: 'stop' | 'resume', summary: string) =>
  jsonRoute({
    ...acting,
    path: `/api/runs/{id}/${action}`,
    summary,
    async answer(exchange) {
      const run = await openRun(exchange);
      if (!run[action]) throw notPossible(action, run);
      await run[action]();
      return { id: run.summary.id };
    },
  });

export const ACTION_ROUTES: readonly Route[] = [
  jsonRoute({
    ...acting,
    path: '/api/runs',
    summary: 'Start a run',
    body: newRunSchema,
    status: 201,
    answer: async (exchange) => ({ id: await start(exchange, exchange.body) }),
  }),
  switching('stop', 'Cancel a run. It ends within seconds.'),
  switching('resume', 'Take a run further from where it was cut short'),
  jsonRoute({
    ...acting,
    path: '/api/runs/{id}/retry',
    summary: 'Start a run that knows the failed hypotheses of this one',
    body: retrySchema,
    async answer(exchange) {
      const run = await openRun(exchange);
      if (!run.retry) throw notPossible('retry', run);
      return { id: await run.retry(exchange.body) };
    },
  }),
  {
    method: 'POST',
    path: '/api/traces',
    summary: 'Add a run to the list, from the events.jsonl of its trace',
    access: 'operator',
    body: 'application/x-ndjson',
    status: 201,
    reply: runIdSchema,
    async answer({ request, response, workspace }) {
      replyJson(response, 201, { id: await workspace.addTrace(await readBody(request, MAX_TRACE_BYTES)) });
    },
  },
];

function start({ caller, workspace, demo, address }: Exchange, asked: NewRun): Promise<string> {
  if (caller.role === 'operator') {
    if (asked.kind === 'files' || (asked.kind === 'example' && asked.model))
      throw new Refusal(400, 'Pasted files and keys are for visitors of a public demo.', 'Name a repository instead.');
    return workspace.start(asked);
  }
  if (demo && caller.role === 'visitor' && (asked.kind === 'files' || asked.kind === 'example'))
    return demo.start({ id: caller.secret, address }, asked);
  throw new Refusal(403, 'A visitor cannot name a repository.', 'Pick a sample, or paste a few files.');
}
