import { hasPassingTest, type TestResult, type TestRun } from '../core/test-run.js';
import { listSome, oneLine } from '../core/text.js';

export interface SetupProblem {
  message: string;
  remedy: string;
  /** False when the same output could come from the very bug that is to be fixed. */
  isCertain: boolean;
}

const REMEDY =
  'Tests run with no network. In .github/patchpilot.yml, fetch what they need with `setup`, ' +
  'name an `image` that has it (or pass --image), or choose another command with `test`.';
const SERVICES_REMEDY =
  'If they need a server, such as a database, list it under `services` in .github/patchpilot.yml; it will be on localhost.';

const MISSING_PROGRAM = [
  /command not found: (\S+)/,
  /(?<!\S)([^\s:]+): (?:command )?not found$/m,
  /^\S*(?:env|make(?:\[\d+\])?): (?:can't execute )?['‘]?([^\s:'’]+)['’]?: (?:No such file|Command not found)/m,
];
const UNUSABLE_PROGRAM = [/(?<!\S)([^\s:]+): (?:Permission denied|cannot execute|Exec format error|Is a directory)/];
const MISSING_RUNNER = [
  /python[\d.]*: No module named ([\w.]+)/,
  /No module named '?(pytest)\b(?!\.)/,
  /Cannot find module '[^']*node_modules\/(?:\.bin\/)?((?:@[^/']+\/)?[^/']+)/,
  /npx canceled due to missing packages[^[]*\["(@?[^"@]+)/,
];
const MISSING_SCRIPT = [/^npm (?:error|ERR!) [Mm]issing script: "?([^"\n]+)/m];
const MISSING_MODULE = [
  /Cannot find (?:module|package) '((?:@[\w.-]+\/)?\w[\w.-]*)(?:\/[^']*)?'/,
  // With a dot in the name, the package itself was found.
  /No module named '(\w+)'/,
  /cannot load such file -- ([\w-]+)/,
  /fatal error: ([\w/.+-]+): No such file/,
  /Could NOT find (\w+)|package configuration file provided by "(\w+)"/,
];

const NETWORK_ERROR =
  /EAI_AGAIN|ENOTFOUND|ENETUNREACH|failure in name resolution|Name or service not known|resolve host|network is unreachable|no such host|dial (tcp|udp)/i;
/** Maven, Gradle, Go and Cargo are told that there is no network, and say so. */
const OFFLINE_ERROR =
  /in offline mode|No cached version|disabled by GOPROXY=off|using offline mode|--offline was specified/;
const DOWNLOADER =
  /^(npm (error|ERR!)|curl:|wget:|go:|fatal: unable)|\b(pip|yarn|pnpm|corepack|download\w*)\b|Retrying \(/im;

const REFUSED_CONNECTION = /ECONNREFUSED|connection refused|could not connect to server/i;

/** Why a baseline run shows that the tests cannot run here at all; `null` if they can, even if they fail. */
export function diagnoseSetup(run: TestRun): SetupProblem | null {
  if (run.exitCode === 0 || hasPassingTest(run)) return null;
  const failed = run.tests?.filter(({ status }) => status === 'failed') ?? [];
  // Once tests have run, the output is theirs, and may quote any error at all.
  const certain = explainExitStatus(run) ?? (failed.length === 0 ? explainOutput(run.output) : null);
  const message = certain ?? explainMissingModules(failed, run.output);
  if (message) return { message, remedy: REMEDY, isCertain: certain !== null };
  const refusal = suggestServices(run);
  return refusal && { ...refusal, isCertain: false };
}

/** For a run in which tests failed because nothing listens where they connect. */
export function suggestServices(run: TestRun): Omit<SetupProblem, 'isCertain'> | null {
  const line = complaintsOf(run)
    .flatMap((text) => text.split('\n'))
    .find((text) => REFUSED_CONNECTION.test(text));
  return line ? { message: `The tests' connection is refused: ${oneLine(line, 200)}`, remedy: SERVICES_REMEDY } : null;
}

/** The packages that a run's failures could not import. */
export function missingModulesIn(run: TestRun): string[] {
  return complaintsOf(run).flatMap((text) => findName(text, MISSING_MODULE) ?? []);
}

function complaintsOf({ exitCode, tests, output }: TestRun): string[] {
  const messages = tests?.flatMap(({ failure }) => failure?.message ?? []) ?? [];
  return messages.length > 0 || exitCode === 0 ? messages : [output];
}

function explainExitStatus({ exitCode, output }: TestRun): string | null {
  // make has an exit status of its own, and prints that of its recipe.
  const status = Number(/^make.*\] Error (12[67])$/m.exec(output)?.[1] ?? exitCode);
  if (status !== 126 && status !== 127) return null;
  const program = findName(output, status === 127 ? MISSING_PROGRAM : UNUSABLE_PROGRAM);
  const fault = status === 127 ? 'is not installed' : 'cannot be executed';
  return program
    ? `The test command needs \`${program}\`, which ${fault}.`
    : `The test command needs a program that ${fault} (exit status ${status}).`;
}

function explainOutput(output: string): string | null {
  const runner = findName(output, MISSING_RUNNER);
  if (runner) return `The test command needs \`${runner}\`, which is not installed.`;
  const script = findName(output, MISSING_SCRIPT);
  if (script) return `The test command needs the script \`${script}\`, which package.json does not have.`;
  const isDownload = (text: string) =>
    OFFLINE_ERROR.test(text) || (NETWORK_ERROR.test(text) && DOWNLOADER.test(output));
  const line = output.split('\n').findLast(isDownload);
  if (!line) return null;
  return `The test command tries to download something, and has no network: ${oneLine(line, 300)}`;
}

function explainMissingModules(failed: readonly TestResult[], output: string): string | null {
  const files = new Map<string, string>();
  for (const { file, failure } of failed) files.set(file, `${files.get(file) ?? ''}\n${failure?.message}`);
  const modules = (files.size > 0 ? [...files.values()] : [output]).map((text) => findName(text, MISSING_MODULE));
  if (modules.includes(null)) return null;
  const names = [...new Set(modules)].map((name) => `\`${name}\``);
  return `No test passes, and the tests import ${listSome(names)}, which could not be found.`;
}

function findName(text: string, patterns: readonly RegExp[]): string | null {
  const name = patterns.map((pattern) => pattern.exec(text)?.slice(1).find(Boolean)).find(Boolean);
  return name ? oneLine(name, 100) : null;
}
