import type { TestResult, TestRun } from '../core/test-run.js';
import { listSome, oneLine } from '../core/text.js';

export interface SetupProblem {
  message: string;
  remedy: string;
  /** False when the same output could come from the very bug that is to be fixed. */
  isCertain: boolean;
}

const NO_NETWORK = 'Sandboxes have no network, so dependencies must be in the image.';
const SETTINGS =
  'Name an image that has what the tests need with `image` in .github/patchpilot.yml or with --image, ' +
  'or choose another command with `test` in that file.';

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
];

const NETWORK_ERROR =
  /EAI_AGAIN|ENOTFOUND|ENETUNREACH|failure in name resolution|Name or service not known|resolve host|network is unreachable|no such host|dial (tcp|udp)/i;
const DOWNLOADER =
  /^(npm (error|ERR!)|curl:|wget:|go:|fatal: unable)|\b(pip|yarn|pnpm|corepack|download\w*)\b|Retrying \(/im;

/** Why a baseline run shows that the tests cannot run here at all; `null` if they can, even if they fail. */
export function diagnoseSetup(run: TestRun): SetupProblem | null {
  if (run.exitCode === 0 || run.tests?.some(({ status }) => status === 'passed')) return null;
  const failed = run.tests?.filter(({ status }) => status === 'failed') ?? [];
  // Once tests have run, the output is theirs, and may quote any error at all.
  const certain = explainExitStatus(run) ?? (failed.length === 0 ? explainOutput(run.output) : null);
  const message = certain ?? explainMissingModules(failed, run.output);
  return message ? { message, remedy: `${NO_NETWORK} ${SETTINGS}`, isCertain: certain !== null } : null;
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
  const line = output.split('\n').findLast((text) => NETWORK_ERROR.test(text));
  if (!line || !DOWNLOADER.test(output)) return null;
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
  const name = patterns.map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
  return name ? oneLine(name, 100) : null;
}
