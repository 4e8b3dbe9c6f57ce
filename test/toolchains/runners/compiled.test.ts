import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from '@jest/globals';
import { readReports } from '../../../src/toolchains/read-reports.js';
import type { Report } from '../../../src/toolchains/runners/runner.js';
import { messageFor, statuses } from '../project.js';

const read = (reports: Report[]) => ({
  tests: readReports(reports, { workspace: '/workspace', output: '', exitCode: null }),
});

function captured(name: string): Report[] {
  const folder = new URL(`../../../fixtures/reports/${name}/`, import.meta.url);
  return readdirSync(folder).map((file) => ({ name: file, text: readFileSync(new URL(file, folder), 'utf8') }));
}

it('blames a hang under go test on the running test, and fails the files that it held up', () => {
  const run = read(captured('go-test-hang'));
  expect(statuses(run)).toEqual({
    'a_test.go::TestFirst': 'passed',
    'a_test.go::TestHangs': 'failed',
    'a_test.go': 'failed',
    'b_test.go': 'failed',
  });
  expect(messageFor(run, 'b_test.go')).toMatch(/"TestHangs" was running.*about to wait/s);
});

it('reads a failed build from a Go that prints it as plain text', () => {
  const text = `@file m /workspace/a_test.go\n@test TestA
# m [m.test]\n./a_test.go:5:2: undefined: Missing\nFAIL\tm [build failed]\n@exit 1\n`;
  const run = read([{ name: 'go-test.1', text }]);
  expect(statuses(run)).toEqual({ 'a_test.go': 'failed' });
  expect(messageFor(run, 'a_test.go')).toBe('# m [m.test]\n./a_test.go:5:2: undefined: Missing');
});

it('blames a hang under cargo test on the file of the running test', () => {
  const run = read(captured('cargo-test-hang'));
  expect(statuses(run)).toEqual({ 'src/lib.rs::first': 'passed', 'src/slow.rs': 'failed' });
  expect(messageFor(run, 'src/slow.rs')).toContain('"slow::hangs" was running');
});
