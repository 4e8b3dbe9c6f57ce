import type { BaseTree } from '../core/ports/source.js';
import type { TestRun } from '../core/test-run.js';
import { count, listSome } from '../core/text.js';
import type { Baseline } from '../verify/baseline.js';
import { describeGuidance } from './guidance.js';
import { listPaths } from './list-paths.js';

/** Every call pays for the list, and the ranking says more. */
const LISTED_LINES = 24;
const isWorthListing = (path: string) =>
  !/^\.|\.(svg|png|jpe?g|gif|ico)$|^(licen[cs]e|copying|authors|notice|code_of_conduct)(\.\w+)?$/i.test(path);

/** A first look at the repository, so that the agent need not spend steps on it. */
export async function describeRepository(tree: BaseTree, baseline: Baseline | null): Promise<string> {
  const paths = [...tree.entries.keys()];
  return [
    `The repository has ${count(paths.length, 'file')}, among them:\n${listPaths(paths.filter(isWorthListing), '', LISTED_LINES)}`,
    ...tree.base.notes,
    baseline ? `${describeCommand(baseline.command)} ${describeResults(baseline.run)}` : 'Its tests cannot be run.',
    ...(await describeGuidance(tree)),
  ].join('\n\n');
}

function describeCommand(command: string): string {
  const isOurs = command.includes('PATCHPILOT_PROBES');
  const bare =
    'The harness compiles the sources, and runs each test file that has a `main`; it passes by exiting with 0.';
  return isOurs ? bare : `The harness runs \`${command}\`.`;
}

function describeResults({ tests, exitCode, durationMs }: TestRun): string {
  if (exitCode === null && tests) return 'That takes too long, so it runs only related tests. Do the same.';
  const took = `That takes about ${Math.ceil(durationMs / 1000)} s`;
  if (!tests) {
    const advice = 'It sees only the exit status, so run your test yourself first, and check that it fails on the bug.';
    return `${took}, and ${exitCode === 0 ? 'passes' : 'fails'} today. ${advice}`;
  }
  const failing = tests.filter(({ status }) => status === 'failed').map(({ id }) => id);
  const already = failing.length > 0 ? ` These fail already: ${listSome(failing, 10)}.` : '';
  return `${took}, for ${count(tests.length, 'test')}.${already}`;
}
