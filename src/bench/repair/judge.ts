import { PatchPilotError } from '../../core/errors.js';
import type { Patch } from '../../core/patch.js';
import type { BaseTree } from '../../core/ports/source.js';
import { lastLines } from '../../core/text.js';
import { detachedSource, execApart } from '../../runtime/runs/bench-run.js';
import { withTree } from '../../runtime/runs/changes.js';
import type { Services } from '../../runtime/services.js';
import type { RepairCase } from './suite.js';

const MAX_OUTPUT_LENGTH = 2000;
/** What a shell exits with when it cannot run a program. */
const CANNOT_RUN = [126, 127];

/** What the hidden test says against a fix; `null` if it passes. */
export type Judge = (fix: Patch) => Promise<string | null>;

/** Throws if the hidden test cannot tell right from wrong here, so that no tokens go to a case that measures nothing. */
export async function judgeFor(
  row: RepairCase,
  tree: BaseTree,
  services: Services,
  signal: AbortSignal,
): Promise<Judge> {
  const hidden = await withTree(detachedSource(row.hidden), signal, filesOf);
  async function run(fix: Patch) {
    const patch = [...fix.filter(({ path }) => !hidden.some((file) => file.path === path)), ...hidden];
    const { timeoutMs, hiddenTest: command } = row;
    const { exitCode, output } = await execApart(services, { tree, patch, command, timeoutMs }, signal);
    const ending = exitCode === null ? `It did not finish in ${timeoutMs / 1000} seconds.` : `Exit status ${exitCode}.`;
    return { exitCode, objection: exitCode === 0 ? null : `${lastLines(output, MAX_OUTPUT_LENGTH)}\n${ending}`.trim() };
  }
  const unfit = (message: string, output: string | null) =>
    new PatchPilotError('usage', message, output ?? 'Check `hidden_test` in case.yml.');

  const onBase = await run([]);
  if (onBase.exitCode === 0) throw unfit('The hidden test passes with no fix.', null);
  if (CANNOT_RUN.includes(onBase.exitCode ?? 0))
    throw unfit('The hidden test cannot run in this sandbox.', onBase.objection);
  const onReference = row.referenceFix && (await run(await tree.applyDiff(row.referenceFix)));
  if (onReference?.objection) throw unfit('The hidden test fails with the reference fix.', onReference.objection);
  return async (fix) => (await run(fix)).objection;
}

async function filesOf(tree: BaseTree): Promise<Patch> {
  const files: Patch = [];
  for await (const { path, ...after } of tree.files()) files.push({ path, before: null, after });
  return files;
}
