import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { assetUrl } from '../core/assets.js';
import { type Adapter, CASES_FILE, type Case } from '../core/cases.js';
import { MAX_CASES_BYTES } from '../core/cases-file.js';
import { isSameJson } from '../core/exact-json.js';
import type { Folder, Sandbox } from '../core/ports/sandbox.js';
import type { CommandResult, TestResult, TestRun } from '../core/test-run.js';
import { cutMiddle, lastLines, printable, shellQuote } from '../core/text.js';

/** The exit status of a caller in assets/adapters that finds nothing to call. */
export const CANNOT_CALL = 78;
const MAX_VALUE_SHOWN = 600;
const MAX_ANSWERS_BYTES = 10 * MAX_CASES_BYTES;

/** What the adapter gave for one input; neither, if it never got there. */
interface Answer {
  value?: string;
  error?: string;
}

/** Only the inputs enter the sandbox. The answers are compared here, where the code under test has no say. */
export async function runCases(
  sandbox: Sandbox,
  adapter: Adapter,
  cases: readonly Case[],
  timeoutMs: number,
): Promise<TestRun & { tests: TestResult[] }> {
  const folder = `cases-${randomBytes(6).toString('hex')}`;
  const { program, scripts, args } = callerOf(adapter);
  const fileAt = (path: string, bytes: Buffer) => ({
    path: `${folder}/${path}`,
    after: { mode: '100644' as const, bytes },
  });
  await sandbox.scratch.write([
    ...(await Promise.all(scripts.map(async (name) => fileAt(name, await readFile(assetUrl(`adapters/${name}`)))))),
    ...cases.map(({ input }, index) => fileAt(`in/${index}`, Buffer.from(`${input}\n`))),
  ]);
  const place = `${sandbox.scratch.path}/${folder}`;
  const words = [`${place}/${scripts[0]}`, place, String(cases.length), ...args].map(shellQuote);
  const ran = await sandbox.exec(`${program} ${words.join(' ')}`, { timeoutMs });
  const result = {
    ...ran,
    output: ran.output.replaceAll(`${place}/`, '').replaceAll(`${sandbox.workspace.path}/`, ''),
  };

  const files = await readAnswers(sandbox.scratch, folder);
  const tests = cases.map((one, index) =>
    resultOf(one, { value: files.get(`${index}.value`), error: files.get(`${index}.error`) }, result),
  );
  const hasFailure = tests.some(({ status }) => status === 'failed');
  return { ...result, exitCode: result.exitCode === 0 ? Number(hasFailure) : result.exitCode, tests };
}

function callerOf(adapter: Adapter): { program: string; scripts: string[]; args: string[] } {
  if ('command' in adapter) return { program: 'sh', scripts: ['call.sh'], args: [adapter.command] };
  const args = [adapter.path, adapter.name];
  // Bytecode is told from its source by time and size, which two mutants may share.
  if (adapter.path.endsWith('.py')) return { program: 'python3 -B', scripts: ['call.py'], args };
  return { program: 'node', scripts: ['call.mjs', 'typescript.mjs'], args };
}

async function readAnswers(scratch: Folder, folder: string): Promise<Map<string, string>> {
  const answers = new Map<string, string>();
  let bytesLeft = MAX_ANSWERS_BYTES;
  const skipFile = (path: string) => !/\/\d+\.(value|error)$/.test(path);
  for await (const { path, bytes } of scratch.scan({
    maxBytes: MAX_CASES_BYTES,
    skipFolder: (at) => at !== folder,
    skipFile,
  })) {
    const kept = bytes && bytes.length <= bytesLeft ? bytes : Buffer.from('(too much to read)');
    bytesLeft -= kept.length;
    answers.set(path.slice(folder.length + 1), kept.toString().trim());
  }
  return answers;
}

function resultOf(one: Case, answer: Answer, run: CommandResult): TestResult {
  const test = { id: `${CASES_FILE}::${one.name}`, file: CASES_FILE, name: one.name };
  if (isAsExpected(one, answer)) return { ...test, status: 'passed' };
  const shown = (text: string) => cutMiddle(printable(text), MAX_VALUE_SHOWN);
  const expected = one.expected ?? `an error${one.error ? ` with “${one.error}”` : ''}`;
  const message = `expected: ${shown(expected)}\n${shown(describeAnswer(answer, run))}`;
  return { ...test, status: 'failed', failure: { message, isOwnMistake: false } };
}

function isAsExpected({ expected, error: words = '' }: Case, { value, error }: Answer): boolean {
  if (expected === null) return error?.includes(words) ?? false;
  try {
    return value !== undefined && isSameJson(value, expected);
  } catch {
    return false;
  }
}

function describeAnswer({ value, error }: Answer, { exitCode, output }: CommandResult): string {
  if (value !== undefined) return `returned: ${value || '(nothing)'}`;
  if (error !== undefined) return `raised: ${error}`;
  const withoutFrames = output.replace(/^ +at .*\n/gm, '');
  return exitCode === null ? 'no answer in time' : `no answer: ${lastLines(withoutFrames, MAX_VALUE_SHOWN - 50)}`;
}
