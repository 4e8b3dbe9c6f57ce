import type { Finding } from '../runner.js';

export interface SourceFile {
  path: string;
  /** The functions that it marks as tests. */
  tests: Set<string>;
}

/** What the probe kept about one build, one test program or one crate's doc tests. */
export interface CargoReport {
  kind: string;
  notes: string;
  /** For a program, its crate's root comes first. */
  files: SourceFile[];
  /** `null` if it never ended. */
  exitCode: number | null;
  /** Written by the harness, out of the tests' way. */
  log: string;
  output: string;
}

export interface LogEntry {
  status: Finding['status'];
  /** The test's name, after the harness's reason if it gave one. */
  text: string;
}

const STATUSES = { ok: 'passed', failed: 'failed', ignored: 'skipped' } as const;

/** Each report comes as three texts: notes, the log and the output. The first and the last start with their name. */
export function parseReports(texts: readonly string[]): CargoReport[] {
  const reports: CargoReport[] = [];
  for (const text of texts) {
    const kind = /^notes (\w+)\n/.exec(text)?.[1];
    const last = reports.at(-1);
    if (kind) reports.push({ kind, ...parseNotes(text), log: '', output: '' });
    else if (last && text.startsWith('output\n')) last.output = text.slice('output\n'.length);
    else if (last) last.log = text;
  }
  return reports;
}

function parseNotes(notes: string): Pick<CargoReport, 'notes' | 'files' | 'exitCode'> {
  const files: SourceFile[] = [];
  for (const [, key, value = ''] of notes.matchAll(/^(file|fn) (.+)/gm)) {
    if (key === 'file') files.push({ path: value, tests: new Set() });
    else files.at(-1)?.tests.add(value);
  }
  const [exitCode] = notesOf(notes, 'exit');
  return { notes, files, exitCode: exitCode === undefined ? null : Number(exitCode) };
}

export function notesOf(notes: string, key: string): string[] {
  return notes.split('\n').flatMap((line) => (line.startsWith(`${key} `) ? line.slice(key.length + 1) : []));
}

/** A reason can run over several lines. */
export function parseLog(log: string): LogEntry[] {
  return log.split(/^(?=(?:ok|failed|ignored):? )/m).flatMap((entry) => {
    const [, word, text] = /^(ok|failed|ignored):? (?:\(time limit exceeded\) )?(.+)\n$/s.exec(entry) ?? [];
    return word && text ? [{ status: STATUSES[word as keyof typeof STATUSES], text }] : [];
  });
}

/** What each failed test printed, by its name. */
export function outputsByTest(output: string): Map<string, string> {
  const sections = output.split(/^---- (?=.+ stdout ----$)/m).slice(1);
  return new Map(
    sections.map((section) => {
      const [name = '', text = ''] = section.split(' stdout ----\n');
      return [name, withoutNoise(text.split(/^(?:failures|successes):$/m)[0] ?? '')];
    }),
  );
}

export function withoutNoise(output: string): string {
  return output
    .replace(
      /^(?:test .* \.\.\. ok|running \d+ tests?|note: run with `RUST_BACKTRACE.*|warning: `--logfile`.*)\n/gm,
      '',
    )
    .replace(/^(thread '.*') \(\d+\)/gm, '$1');
}
