import { posix } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestResult } from '../core/test-run.js';
import { cutMiddle, printable } from '../core/text.js';
import { RUNNERS } from './runners/index.js';
import type { Finding, ReadingContext, Report } from './runners/runner.js';
import { readUnknownRunner } from './runners/unknown-runner.js';

const MAX_MESSAGE_LENGTH = 2000;

/** The results in the reports of one run, sorted by file; `null` if no runner left a report that can be read. */
export function readReports(
  reports: readonly Report[],
  { workspace, output, exitCode }: { workspace: string } & Pick<ReadingContext, 'output' | 'exitCode'>,
): TestResult[] | null {
  const clean = cleanerFor(workspace);
  const inOrder = reports.toSorted((a, b) => compare(a.name, b.name));
  const context = { clean, output, exitCode };
  const textsOf = (runner: string) =>
    inOrder.filter(({ name }) => name.startsWith(`${runner}.`)).map(({ text }) => text);
  const readings = RUNNERS.map((runner) => runner.read(textsOf(runner.name), context)).filter((some) => some !== null);
  const findings = readings.length > 0 ? readings.flat() : readUnknownRunner(textsOf('found'), context);
  if (!findings) return null;

  const claimId = idClaimer();
  return withOneResultPerWholeFile(findings)
    .map((finding) => toResult(finding, workspace, clean))
    .sort((a, b) => compare(a.file, b.file))
    .map((result) => ({ id: claimId(result.name ? `${result.file}::${result.name}` : result.file), ...result }));
}

/** A file can fail as a whole in several hooks, workers or runs. The first failure speaks for it. */
function withOneResultPerWholeFile(findings: readonly Finding[]): Finding[] {
  const wholeFiles = new Map<string, Finding>();
  for (const finding of findings) {
    const isSettled = wholeFiles.get(finding.file)?.status === 'failed';
    if (finding.titles.length === 0 && !isSettled) wholeFiles.set(finding.file, finding);
  }
  return [...findings.filter(({ titles }) => titles.length > 0), ...wholeFiles.values()];
}

function toResult({ file, titles, status, failure }: Finding, workspace: string, clean: (text: string) => string) {
  const name = titles.map((title) => clean(title).replaceAll('\n', ' ') || '<anonymous>').join(' > ');
  const result = { file: printable(posix.relative(workspace, posix.resolve(workspace, file))), name, status };
  if (!failure) return result;
  return { ...result, failure: { ...failure, message: cutMiddle(clean(failure.message).trim(), MAX_MESSAGE_LENGTH) } };
}

/** Takes colour and the sandbox's own path out of text, which then reads the same in every sandbox. */
function cleanerFor(workspace: string): (text: string) => string {
  const spellings = [pathToFileURL(workspace).href, `file://${workspace}`, workspace];
  const escaped = spellings.map((spelling) => spelling.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const root = new RegExp(`(?<![\\w./-])(?:${escaped.join('|')})(/|(?![\\w-]))`, 'g');
  return (text) => printable(text).replace(root, (_, slash) => (slash ? '' : '.'));
}

/** Numbers namesakes, stepping over a test that is really called `name (2)`. */
function idClaimer(): (id: string) => string {
  const uses = new Map<string, number>();
  return (wanted) => {
    let id = wanted;
    let number = uses.get(wanted) ?? 1;
    while (uses.has(id)) id = `${wanted} (${++number})`;
    uses.set(id, 1).set(wanted, number);
    return id;
  };
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b);
}
