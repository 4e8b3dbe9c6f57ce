import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { mapCode } from '../codemap/map.js';
import { rankFiles } from '../codemap/ranking/index.js';
import { PatchPilotError } from '../core/errors.js';
import type { MapCache } from '../core/ports/map-cache.js';
import { count } from '../core/text.js';
import { viewRevision } from '../runtime/code-map.js';
import { findRepository } from './cases.js';

export const locateCaseSchema = z.object({
  id: z.string().min(1),
  repo: z.string().min(1),
  base_commit: z.string().min(1),
  /** Its first line is the title. */
  issue: z.string().trim().min(1),
  gold_files: z.array(z.string().min(1)).min(1),
});
type LocateCase = z.infer<typeof locateCaseSchema>;

interface Bench {
  repositories: string;
  usesHistory: boolean;
  cache: MapCache;
  signal: AbortSignal;
}

export interface Located {
  id: string;
  /** The place of each right file, from 1, or `null` if it is not in the ranking. */
  ranks: (number | null)[];
  top: string[];
  /** Why the case could not be run. It then counts as a miss. */
  error: string | null;
}

export async function locate(row: LocateCase, { repositories, usesHistory, cache, signal }: Bench): Promise<Located> {
  const { id, gold_files: right } = row;
  const failed = (error: string) => ({ id, ranks: right.map(() => null), top: [], error });
  const folder = findRepository(row, repositories);
  if (!folder) return failed(`${repositories} has no clone of ${row.repo}.`);
  try {
    const view = await viewRevision(unwrap(folder), row.base_commit, signal);
    const tree = usesHistory ? view : { ...view, history: async () => [] };
    const [title = '', ...body] = row.issue.split(/\r\n?|\n/);
    const ranking = await rankFiles(tree, await mapCode(tree, signal, cache), { title, body: body.join('\n') }, signal);
    const paths = ranking.map(({ path }) => path);
    return { id, ranks: right.map((path) => paths.indexOf(path) + 1 || null), top: paths.slice(0, 5), error: null };
  } catch (error) {
    if (error instanceof PatchPilotError) return failed(error.message);
    throw error;
  }
}

/** An unpacked archive has the repository as its only entry. */
function unwrap(folder: string): string {
  const [only, ...others] = readdirSync(folder, { withFileTypes: true });
  return only?.isDirectory() && others.length === 0 ? join(folder, only.name) : folder;
}

/** How many cases have all their right files within the first so many. */
export function scoreLocated(results: readonly Located[]) {
  const within = (most: number) => results.filter(({ ranks }) => ranks.every((rank) => rank && rank <= most)).length;
  const errors = results.filter(({ error }) => error).length;
  return { total: results.length, errors, top1: within(1), top3: within(3), top5: within(5), top10: within(10) };
}

export function describeLocated({ id, ranks, error }: Located): string {
  return `${id}: ${error ?? ranks.map((rank) => rank ?? 'not ranked').join(', ')}`;
}

export function describeLocateScore({
  total,
  errors,
  top1,
  top3,
  top5,
  top10,
}: ReturnType<typeof scoreLocated>): string {
  const row = (name: string, hits: number) =>
    `  ${name.padEnd(8)}${hits} of ${total} (${((100 * hits) / total).toFixed(1)}%)`;
  return [
    'Issues with all their right files in the',
    ...[row('top 1', top1), row('top 3', top3), row('top 5', top5), row('top 10', top10)],
    ...(errors > 0 ? [`Counted as missed: ${count(errors, 'case')} that could not be run.`] : []),
  ].join('\n');
}
