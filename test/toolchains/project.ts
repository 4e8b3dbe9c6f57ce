import { fileURLToPath } from 'node:url';
import { afterEach } from '@jest/globals';
import type { Sandbox, Snapshot } from '../../src/core/ports/sandbox.js';
import type { TestRun } from '../../src/core/test-run.js';
import { runTests } from '../../src/toolchains/run-tests.js';
import { blueprintOf } from '../support/blueprint.js';
import { localProvider } from '../support/sandboxes.js';
import { type TestFile, treeOf } from '../support/trees.js';

export type Files = Record<string, TestFile>;

export const LIMIT = { timeoutMs: 120_000 };
/** Long enough for a busy machine to reach the test that hangs. */
export const HANG_LIMIT = { timeoutMs: 12_000 };

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const snapshots: Snapshot[] = [];
afterEach(() => Promise.all(snapshots.splice(0).map((snapshot) => snapshot.dispose())));

/** A local sandbox with these files and this checkout's jest. */
export async function sandboxOf(files: Files): Promise<Sandbox> {
  const provider = localProvider({ dependenciesFrom: checkout });
  const snapshot = await provider.snapshot(blueprintOf(await treeOf(files)), new AbortController().signal);
  snapshots.push(snapshot);
  return snapshot.open();
}

/** The sandbox, as if its image set these variables. */
export function withImageEnv(sandbox: Sandbox, env: Record<string, string>): Sandbox {
  return { ...sandbox, exec: (command, options) => sandbox.exec(command, { ...options, env }) };
}

export async function run(command: string, files: Files, limit = LIMIT): Promise<TestRun> {
  return runTests(await sandboxOf(files), command, limit);
}

/** Each test's status by its id, with `own mistake` in place of `failed` where it is one. */
export function statuses({ tests }: Pick<TestRun, 'tests'>): Record<string, string> | null {
  const entries = tests?.map(({ id, status, failure }) => [id, failure?.isOwnMistake ? 'own mistake' : status]);
  return entries ? Object.fromEntries(entries) : null;
}

export function messageFor({ tests }: Pick<TestRun, 'tests'>, id: string): string | undefined {
  return tests?.find((test) => test.id === id)?.failure?.message;
}

export function nodeTests(code: string): string {
  return `const { test, describe, before, after } = require('node:test'); const assert = require('assert');\n${code}`;
}

export function manifest(script: string, rest: object = {}): string {
  return JSON.stringify({ scripts: { test: script }, ...rest });
}
