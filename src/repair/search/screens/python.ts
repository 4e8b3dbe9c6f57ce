import { z } from 'zod';
import type { TestRun } from '../../../core/test-run.js';
import { field, type SyntaxNode } from '../../../syntax/node.js';
import { functionAround } from '../../../syntax/shapes.js';
import { parseRecords } from '../../../toolchains/runners/runner.js';
import type { Rig } from './rig.js';
import { allAre, inBytes, outcomesIn, type Screen, type Survey } from './screen.js';

const LOOKAHEAD = 30;
const MAX_TESTS = 200;
const MAX_SLOW_TEST_SECONDS = 5;

const tracedSchema = z.object({
  id: z.string(),
  hasFailed: z.boolean(),
  seconds: z.number(),
  wasStopped: z.boolean(),
  lines: z.record(z.string(), z.array(z.int())),
});
type Traced = z.infer<typeof tracedSchema>;

/** Traces test by test, under pytest or unittest. */
export const surveyPython: Survey = async (rig) => {
  const { failingFiles, files, bystanders, passing } = rig.targets;
  const job = await rig.newJob('screen.py', { first: failingFiles ?? [], seconds: rig.msLeft / 4000 });
  await rig.testWith(job, files, rig.msLeft / 2);
  const tests = parseRecords((await job.read('results')).join(''), tracedSchema).filter(
    // A test that passes in the suite may be too slow to trace, or need the tests before it.
    ({ id, hasFailed }) => !(hasFailed && (bystanders.has(id) || passing.has(id))),
  );
  const traces = tests.map(({ hasFailed, lines }) => ({
    hasFailed,
    lines: new Map(Object.entries(lines).map(([path, hit]) => [path, new Set(hit)])),
  }));
  return { traces, screen: tests.some(({ hasFailed }) => hasFailed) ? forkingScreen(rig, tests) : undefined };
};

function forkingScreen(rig: Rig, traced: readonly Traced[]): Screen {
  const failing = traced.filter(({ hasFailed }) => hasFailed);
  const kept = new Set([...failing, ...traced.slice(0, MAX_TESTS)]);
  // Most edits fall at the first stage. The second keeps the suite's order, on which tests may depend.
  const stages = [failing.toSorted((a, b) => a.seconds - b.seconds), traced.filter((test) => kept.has(test))].map(
    (stage) => stage.map((test, index) => [test.id, usualSeconds(test, index === 0, rig.suite.baseline.run)]),
  );
  return {
    batchSize: 1000,
    lookahead: LOOKAHEAD,
    async run(edits, patience) {
      const live = edits.filter(({ node }) => isInFunctionBody(node));
      const job = await rig.newJob('screen.py', { edits: live.map(inBytes), stages, patience, lookahead: LOOKAHEAD });
      if (live.length > 0) await rig.testWith(job, rig.targets.files);
      const outcomes = outcomesIn((await job.read('results')).join(''), live);
      const others = outcomes.size > 0 ? edits.filter(({ node }) => !isInFunctionBody(node)) : edits;
      return new Map([...allAre('undecided', others), ...outcomes]);
    },
  };
}

/** A test that was stopped may hang or be slow. Only an edit that has passed another is given time to show which. */
function usualSeconds({ seconds, wasStopped }: Traced, isFirst: boolean, { exitCode, durationMs }: TestRun): number {
  if (!wasStopped) return seconds;
  if (isFirst) return 0;
  return exitCode === null ? seconds : Math.min(MAX_SLOW_TEST_SECONDS, durationMs / 1000);
}

/** Any other code has run by the time that the tests are loaded. */
function isInFunctionBody(node: SyntaxNode): boolean {
  const around = functionAround(node);
  return around !== undefined && (node.start >= (field(around, 'body')?.start ?? 0) || isInFunctionBody(around));
}
