import { CASES_FILE } from '../../core/cases.js';
import { describeSubject } from '../../core/migration.js';
import type { Subject } from '../../core/research.js';
import { type TestRun, testsIn } from '../../core/test-run.js';
import type { SetupProblem } from '../../core/verdict.js';
import { InstallFailure } from '../../setup/install.js';
import { installedVersion, isOlder, upgradeManifests } from '../../setup/upgrade.js';
import type { Preparation } from '../../verify/baseline.js';
import type { Run } from '../run.js';

const NO_TESTS: SetupProblem = {
  code: 'no_test_command',
  message: 'The repository has no tests, so nothing would show that a migration keeps its behaviour.',
  remedy: 'Name an adapter and its cases with --adapter and --cases, or a check with --test-command.',
  isCertain: true,
};

/** Sets up the base with the new version installed, and runs the protected cases once. */
export async function prepareMigration(run: Run, subject: Subject): Promise<Preparation> {
  const obstacle = await upgrade(run, subject);
  if (obstacle) return { image: null, baseline: null, problem: obstacle };
  const { problem, ...preparation } = await run.lab.prepare();
  const { givenCheck, migration } = run.state.started.task;
  const findsNothing = ({ tests, exitCode }: TestRun) => tests?.length === 0 && (exitCode === 0 || exitCode === 5);
  const lacksTests = preparation.baseline
    ? findsNothing(preparation.baseline.run)
    : problem?.code === 'no_test_command';
  if (lacksTests && !migration?.contract && givenCheck === null) return { ...preparation, problem: NO_TESTS };
  // An import that fails may well be what the new version broke.
  return { ...preparation, problem: problem?.isCertain ? problem : null };
}

/** Where the subject is a dependency at an older version, moves the run to a tree that has the new one. */
async function upgrade(run: Run, subject: Subject): Promise<SetupProblem | null> {
  // A migration has only minutes, and a first pull or install could take them all.
  const install = async () => (await run.offTheClock(() => run.lab.bench())).installation;
  const base = await install();
  const from = run.state.upgrade ? null : await installedVersion(base, subject);
  if (from === null || !isOlder(from, subject.version)) return null;

  const cannot = (why: string, output?: string): SetupProblem => ({
    code: 'setup_failed',
    message: `${subject.vendor} ${from} is installed, and could not be upgraded to ${subject.version}. ${why}`,
    remedy: `Check the version. Or install ${describeSubject(subject)} with your package manager, and run again.`,
    output,
    isCertain: true,
  });
  try {
    const upgraded = await run.offTheClock(() => upgradeManifests(base, subject));
    if (!upgraded) return cannot('No manifest asks for an older version of it.');
    const { patch, installed: to } = upgraded;
    if (to === null || isOlder(to, subject.version)) return cannot('Something else holds it back.');
    await run.record({ type: 'upgraded', upgrade: { from, to, patch, failedBefore: await failingToday(run) } });
  } catch (error) {
    if (!(error instanceof InstallFailure)) throw error;
    return cannot(error.message, error.output);
  }
  await install();
  return null;
}

/** A check that the user names must pass whole, and so must the cases. */
async function failingToday({ state, lab }: Run): Promise<string[]> {
  const { baseline } = state.started.task.givenCheck === null ? await lab.prepare() : { baseline: null };
  const tests = baseline ? testsIn(baseline.run) : [];
  return tests.filter(({ file, status }) => status === 'failed' && file !== CASES_FILE).map(({ id }) => id);
}
