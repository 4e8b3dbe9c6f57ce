import { type CodeMap, mapCode } from '../../codemap/map.js';
import { neighbourhoodOf } from '../../codemap/neighbourhood.js';
import { rankFiles } from '../../codemap/ranking/index.js';
import type { Run, RunSetup } from '../run.js';
import { unlessBroken } from '../unless-broken.js';

const RANKED_FILES = 10;
const CHANGED_FILES = 30;

/** A fix can be found and proved without a map, so a run outlives a failure here. */
export function mapBase({ tree, mapCache, onError }: RunSetup, signal: AbortSignal): Promise<CodeMap> {
  return mapCode(tree, signal, mapCache).catch((error) => {
    signal.throwIfAborted();
    onError(error);
    return { files: new Map(), omitted: new Map() };
  });
}

/** Puts the ranking for the issue in the log, unless it is there. A patch that is only to be proved has no issue. */
export async function recordRanking(run: Run): Promise<void> {
  const { goal, issue } = run.state.started.task;
  if (run.state.ranking || goal === 'verify') return;
  const body = [issue.body, ...issue.comments.map((comment) => comment.body), run.state.started.task.hint].join('\n');
  const ranking = await unlessBroken(
    run,
    rankFiles(run.setup.tree, await run.codeMap(), { title: issue.title, body }, run.signal),
    [],
  );
  const files = ranking.slice(0, RANKED_FILES);
  await recordSurroundings(run, files);
  await run.record({ type: 'ranked', files });
}

/** Puts in the log what surrounds these files on the base, so that the events alone can show it. */
export async function recordSurroundings(run: Run, files: readonly { path: string }[]): Promise<void> {
  const unknown = files.filter(({ path }) => !run.state.neighbourhoods.some((known) => known.path === path));
  // Mapping a large repository takes longer than proving a patch to it, and the proof has no use for the map.
  if (unknown.length === 0 || run.state.started.task.goal === 'verify') return;
  const map = await run.codeMap();
  const neighbourhoods = unknown.slice(0, CHANGED_FILES).map(({ path }) => neighbourhoodOf(map, path));
  await run.record({ type: 'mapped', neighbourhoods });
}
