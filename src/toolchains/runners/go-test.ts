import { posix } from 'node:path';
import { z } from 'zod';
import { parseJsonObject } from '../documents.js';
import { type Finding, failedFile, type Runner, unfinished } from './runner.js';

const eventSchema = z.object({
  Action: z.string(),
  Package: z.string().default(''),
  Test: z.string().optional(),
  Output: z.string().default(''),
  /** In place of `Package`, on what the compiler says. */
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
});
type GoEvent = z.infer<typeof eventSchema>;

interface Outcome {
  /** Missing while it runs. */
  status?: Finding['status'];
  output: string;
}

interface GoPackage extends Outcome {
  /** The file of each test function. */
  files: Map<string, string>;
  tests: Map<string, Outcome>;
  /** Which of the compiler's messages explain its failure. */
  failedBuild?: string;
}

const STATUSES = new Map<string, Finding['status']>([
  ['pass', 'passed'],
  ['fail', 'failed'],
  ['skip', 'skipped'],
]);
const NOT_BUILT = /^FAIL\s+(\S+) \[(?:build|setup) failed\]$/m;
const PROGRESS = /^\s*(?:=== [A-Z]+|--- (?:FAIL|PASS|SKIP):|FAIL\b|PASS$|exit status \d+$).*\n?/gm;
/** A function of the runtime or the harness in a stack trace, with its place. */
const FOREIGN_FRAME = /^(?:created by )?(?:testing\.|runtime[./]|panic\(|main\.main\().*\n\t.*\n?/gm;
const SYNTAX_ERROR =
  /^(\S+\.go):\d+:\d+: (?:syntax error|expected |missing ',' |illegal |newline in |.* not terminated)/gm;

export const goTest: Runner = {
  name: 'go-test',
  probes: ['wrap/go.sh', 'go/index.awk', 'go/show.awk'],
  programs: ['go'],
  read(reports) {
    const runs = reports.map(readRun).filter((findings) => findings !== null);
    return runs.length > 0 ? runs.flat() : null;
  },
};

function readRun(report: string): Finding[] | null {
  const packages = new Map<string, GoPackage>();
  const builds = new Map<string, string>();
  const packageOf = (name: string): GoPackage => {
    const found = packages.get(name) ?? { files: new Map(), tests: new Map(), output: '' };
    packages.set(name, found);
    return found;
  };
  const addToBuild = (name: string, text: string) => builds.set(name, (builds.get(name) ?? '') + text);

  let listed = { name: '', file: '' };
  for (const line of report.split('\n')) {
    const [, name, file] = /^@file (\S+) (.+)/.exec(line) ?? [];
    const event = line.startsWith('{') ? eventSchema.safeParse(parseJsonObject(line)).data : undefined;
    if (name && file) listed = { name, file };
    else if (line.startsWith('@test ')) packageOf(listed.name).files.set(line.slice('@test '.length), listed.file);
    else if (event?.ImportPath) addToBuild(event.ImportPath, event.Output);
    else if (event) record(event, packageOf(event.Package));
    // Before Go 1.24 the compiler's messages are plain text, and before 1.20 so is the verdict on their package.
    else if (!/^(@|\{|$)/.test(line)) addToBuild('', `${line}\n`);
    const [, unbuilt] = NOT_BUILT.exec(event && !event.Test ? event.Output : line) ?? [];
    if (unbuilt) Object.assign(packageOf(unbuilt), { status: 'failed', failedBuild: '' });
  }

  const started = [...packages.values()].filter(({ status, tests, output }) => status || tests.size > 0 || output);
  if (started.length === 0 && !report.endsWith('@exit 0\n')) return null;
  return started.flatMap((some) => {
    if (some.failedBuild === undefined) return readPackage(some);
    return readFailedBuild(some, builds.get(some.failedBuild) ?? builds.get('') ?? '');
  });
}

function record({ Action, Test, Output, FailedBuild }: GoEvent, owner: GoPackage): void {
  const outcome = Test === undefined ? owner : (owner.tests.get(Test) ?? { output: '' });
  if (Test !== undefined) owner.tests.set(Test, outcome);
  if (FailedBuild) owner.failedBuild = FailedBuild;
  outcome.output += Output;
  // With -count or -cpu a test runs several times, and one failure is enough.
  if (outcome.status !== 'failed' && (Action === 'run' || STATUSES.has(Action))) outcome.status = STATUSES.get(Action);
}

function readFailedBuild({ files }: GoPackage, output: string): Finding[] {
  const message = output.replace(PROGRESS, '');
  // The compiler gives paths from wherever the command ran.
  const broken = [...message.matchAll(SYNTAX_ERROR)].map(([, path = '']) => posix.basename(path));
  return [...new Set(files.values())].map((file) =>
    failedFile(file, { message, isOwnMistake: broken.includes(posix.basename(file)) }),
  );
}

function readPackage({ files, tests, status, output }: GoPackage): Finding[] {
  const findings = [...tests].flatMap(([name, test]): Finding[] => {
    const titles = name.split('/');
    const file = files.get(titles[0] ?? '');
    if (!file) return [];
    if (test.status === 'passed' || test.status === 'skipped') return [{ file, titles, status: test.status }];
    // A parallel test that never got its turn has not failed by itself.
    if (!test.status && /^=== PAUSE .*\n$/m.test(test.output) && !/^=== CONT /m.test(test.output)) return [];
    return [{ file, titles, status: 'failed', failure: { message: explain(name, tests), isOwnMistake: false } }];
  });

  const culprit = findings.findLast((finding) => finding.status === 'failed')?.titles.join('/');
  // A harness that gets to its end says so, whatever its tests did. Tests that it left out then were filtered out.
  if (status === 'passed' || (culprit && /^FAIL$/m.test(output))) return findings;
  const reported = new Set(findings.map(({ titles }) => titles[0]));
  const cutShort = new Set([...files].filter(([name]) => !reported.has(name)).map(([, file]) => file));
  const failure = unfinished(culprit);
  const message = `${failure.message}\n${culprit ? explain(culprit, tests) : gistOf(output)}`;
  return [...findings, ...[...cutShort].map((file) => failedFile(file, { ...failure, message }))];
}

function explain(name: string, tests: ReadonlyMap<string, Outcome>): string {
  const { status, output = '' } = tests.get(name) ?? {};
  const own = gistOf(output);
  if (!status) return `The test did not finish: its process hung, crashed or exited.\n${own}`;
  if (own) return own;
  // A subtest's panic is printed under the outermost test, and a test can fail through its subtests alone.
  const isRelated = (other: string) => other.startsWith(`${name}/`) || name.startsWith(`${other}/`);
  const related = [...tests].filter(([other, test]) => test.status === 'failed' && isRelated(other));
  return related.map(([, test]) => gistOf(test.output)).join('');
}

function gistOf(output: string): string {
  return output.replace(PROGRESS, '').replace(FOREIGN_FRAME, '');
}
