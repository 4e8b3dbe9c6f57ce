import { neighbourhoodOf } from '../../codemap/neighbourhood.js';
import { rankFiles } from '../../codemap/ranking/index.js';
import type { Run } from '../run.js';

const RANKED_FILES = 10;
const CHANGED_FILES = 30;

/** Puts the ranking for the issue in the log, unless it is there. A patch that is only to be proved has no issue. */
export async function recordRanking(run: Run): Promise<void> {
  const { goal, issue } = run.state.started.task;
  if (run.state.ranking || goal === 'verify') return;
  const body = [issue.body, ...issue.comments.map((comment) => comment.body), run.state.started.task.hint].join('\n');
  const ranking = await rankFiles(run.setup.tree, await run.codeMap(), { title: issue.title, body }, run.signal);
  const files = ranking.slice(0, RANKED_FILES);
  await recordSurroundings(run, files);
  await run.record({ type: 'ranked', files });
}

/** Puts in the log what surrounds these files on the base, so that the events alone can show it. */
export async function recordSurroundings(run: Run, files: readonly { path: string }[]): Promise<void> {
  const unknown = files.filter(({ path }) => !run.state.neighbourhoods.some((known) => known.path === path));
  if (unknown.length === 0) return;
  const map = await run.codeMap();
  const neighbourhoods = unknown.slice(0, CHANGED_FILES).map(({ path }) => neighbourhoodOf(map, path));
  await run.record({ type: 'mapped', neighbourhoods });
}
