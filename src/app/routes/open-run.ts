import type { OpenRun, Runs } from '../../runtime/workspace/runs.js';
import { notSignedIn } from '../caller.js';
import { Refusal } from '../http.js';
import type { Exchange } from './route.js';

/** The one place that decides whose runs a request can reach. */
export function runsOf({ caller, workspace, demo, address }: Exchange): Runs {
  if (caller.role === 'operator') return workspace;
  if (caller.role === 'visitor' && demo) return demo.runsOf({ id: caller.secret, address });
  throw notSignedIn();
}

export async function openRun(exchange: Exchange): Promise<OpenRun> {
  const run = await runsOf(exchange).open(exchange.params.id ?? '');
  if (run) return run;
  throw new Refusal(404, 'There is no such run.', 'It may have been deleted. Choose one from the list.');
}

export const notPossible = (action: string, { summary }: OpenRun) =>
  new Refusal(
    409,
    `This run offers no ${action}; its status is ${summary.status}.`,
    'Load it again to see what it offers.',
  );
